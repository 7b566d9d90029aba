"""Reads small classification tasks: written ones, entailment pairs and translations."""

import collections
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import msgspec

from natcat_tf.text.wording import plain_label, plain_text


class Task(NamedTuple):
    labels: list[tuple[str, ...]]  # Each label's wordings, its name first.
    texts: list[str]
    fits: list[frozenset[int]]  # For each text, the places of its labels.
    original: str | None = None  # What its texts translate. A teacher reads this in their place.


def read_written(path: Path) -> list[Task]:
    """A file, or a folder's `.txt` files, in the format of data/written/README.md."""
    files = sorted(path.glob("*.txt")) if path.is_dir() else [path]
    tasks = [task for file in files for task in _written_tasks(file) if task.texts]
    if not tasks:
        raise ValueError(f"Expected written tasks in {path}. Received: none")
    return tasks


def _written_tasks(file: Path) -> Iterator[Task]:
    try:
        lines = file.read_text(encoding="utf-8-sig").split("\n")
    except UnicodeDecodeError as error:
        raise ValueError(f"Expected {file} to be saved as UTF-8. Received: {error}") from error
    task, fits = Task([], [], []), None
    for number, line in enumerate(lines, 1):
        mark, _, rest = line.strip().partition(" ")
        if mark == "#":
            yield task
            task, fits = Task([], [], []), None
        elif mark == "=" and (wordings := tuple(filter(None, map(plain_label, rest.split("|"))))):
            fits = frozenset([len(task.labels)])
            task.labels.append(wordings)
        elif mark == "&":
            fits = _named(rest, task, f"{file}, line {number}")
        elif text := plain_text(line.replace("\\n", " ")):
            if fits is None or not task.labels:
                raise ValueError(f"Expected a label, as `= name`, before {file}, line {number}.")
            task.texts.append(text)
            task.fits.append(fits)
    yield task


def _named(names: str, task: Task, where: str) -> frozenset[int]:
    """A name may itself hold "&", as "home & garden" does, so the longest are taken first."""
    left, fits = f"& {plain_label(names)} &", set()
    for place, (name, *_) in sorted(enumerate(task.labels), key=lambda label: -len(label[1][0])):
        if f"& {name} &" in left:
            left = left.replace(f"& {name} &", "&")
            fits.add(place)
    if unknown := left.strip("& "):
        raise ValueError(f"Expected names of the task's labels in {where}. Received: {unknown!r}")
    return frozenset(fits)


def read_pairs(path: Path) -> list[Task]:
    """JSON lines of `premise`, `hypothesis` and `label`, or of `en` and its translations."""
    rows = msgspec.json.Decoder(dict[str, str]).decode_lines(path.read_bytes())
    if rows and all(row.keys() >= {"premise", "hypothesis", "label"} for row in rows):
        return _premises(rows)
    if rows and all("en" in row for row in rows):
        return [_translations(row) for row in rows]
    raise ValueError(
        f"Expected `premise`, `hypothesis` and `label`, or `en`, on each line of {path}."
    )


def _translations(row: dict[str, str]) -> Task:
    texts = [plain_text(text) for language, text in row.items() if language != "en"]
    return Task([], texts, [frozenset()] * len(texts), plain_text(row["en"]))


def _premises(rows: list[dict[str, str]]) -> list[Task]:
    """A task for each premise, whose labels are its hypotheses. Those that it entails fit."""
    entailed: dict[str, dict[str, bool]] = collections.defaultdict(dict)
    for row in rows:
        label = plain_label(row["hypothesis"]).removesuffix(".")
        entailed[plain_text(row["premise"])][label] = row["label"] == "entailment"
    return [
        Task(
            [(label,) for label in labels],
            [premise],
            [frozenset(place for place, fits in enumerate(labels.values()) if fits)],
        )
        for premise, labels in entailed.items()
    ]

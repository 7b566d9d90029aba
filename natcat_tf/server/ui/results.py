"""What a person takes away: the sorted file, the classifier, and a command to repeat the job."""

import dataclasses
import itertools
import os
import shlex
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from natcat_tf.classifiers.fixed_classifier import FixedClassifier
from natcat_tf.learning.pile import text_keys
from natcat_tf.server.ui.sorting import Sorting
from natcat_tf.server.ui.user_file import UserFile
from natcat_tf.server.ui.workspace import Workspace
from natcat_tf.tables import Destination, text_getter
from natcat_tf.tables.table import Chunk, Table

PREFIX = "predicted_"


def final_classifier(space: Workspace, *, only_sure: bool) -> FixedClassifier:
    sorting = space.sorted()
    unread = set(text_keys(space.encoder.texts[len(sorting.pile) :]).tolist())
    if (unread - set(sorting.pile.pile.keys.tolist())) & space.job.standing_answers().keys():
        raise ValueError("Some rows that you answered have not been read yet. Let it read on.")
    if not only_sure:
        return sorting.classifier
    if not space.checks.calibrated:
        raise ValueError("The random checks do not show that accuracy. Review more rows first.")
    return space.checks.calibrated


def write_sorted(space: Workspace, folder: Path, suffix: str, *, only_sure: bool) -> Path:
    """With the columns of `natcat classify`, and a person's answers in the place of guesses."""
    with space.lock:
        file, is_finished = space.file, space.encoder.is_finished
        sorting, classifier = space.sorted(), final_classifier(space, only_sure=only_sure)
    if not (file.texts and is_finished):
        raise ValueError("Every row must have been read first.")
    if suffix not in file.output_suffixes:
        raise ValueError(f"Expected one of {file.output_suffixes}. Received: {suffix!r:.20}")
    kinds: dict[str, type] = {"label": str, "score": float}
    kinds |= {} if sorting.job.competing else {"labels": list}
    kinds |= {"truncated": bool, "answered": bool}
    blank = dict.fromkeys(kinds) | {"labels": [], "truncated": False, "answered": False}
    by_text = dict(zip(sorting.pile, _cells(sorting, classifier), strict=True)) | {None: blank}
    path = folder / f"{file.stem}-sorted{suffix}"
    with file.opened() as table, Destination(path).open(table) as write:
        text_of = text_getter(table, "text", file.reading.columns)

        def chunks() -> Iterator[Chunk]:
            for rows in table.chunks():
                if not all(text in by_text for text in map(text_of, rows)):
                    raise ValueError(f"{file.path.name} has changed. Open it again.")
                yield rows, [[by_text[text_of(row)][name] for name in kinds] for row in rows]

        prefix = _free_prefix(table)
        write({prefix + name: kind for name, kind in kinds.items()}, chunks())
    return path


def repeat_command(file: UserFile, is_copy: bool, saved: Path) -> str:
    """Each value is joined to its option, so that none is taken for an option."""
    source = Path(file.path.name) if is_copy else file.path
    output = source.with_name(f"{file.stem}-sorted{file.output_suffixes[0]}")
    words = ["natcat", "classify", os.path.join(os.curdir, source)]
    words += [f"--column={column}" for column in file.reading.columns]
    for field in dataclasses.fields(file.reading.layout):
        option, value = field.name.replace("_", "-"), getattr(file.reading.layout, field.name)
        if value != field.default:
            is_flag = isinstance(value, bool)
            words.append(f"--{'no-' * (not value)}{option}" if is_flag else f"--{option}={value}")
    with file.opened() as table:
        words += [f"--prefix={prefix}"] if (prefix := _free_prefix(table)) != PREFIX else []
    return shell_line([*words, f"--model={saved}", f"--output={output}"])


def shell_line(words: list[str]) -> str:
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def _cells(sorting: Sorting, classifier: FixedClassifier) -> Iterator[dict[str, Any]]:
    for row, guess in enumerate(classifier.classify(sorting.pile)):
        is_answered = bool(sorting.is_answered[row])
        names = sorting.names(tuple(sorting.places(row))) if is_answered else list(guess.labels)
        yield {
            "label": names[0] if names else None,
            "score": None if is_answered or guess.score is None else round(guess.score, 4),
            "labels": names,
            "truncated": guess.truncated,
            "answered": is_answered,
        }


def _free_prefix(table: Table) -> str:
    """The file may be an earlier result."""
    prefixes = itertools.chain([PREFIX], (f"predicted{n}_" for n in itertools.count(2)))
    return next(p for p in prefixes if not any(name.startswith(p) for name in table.columns))

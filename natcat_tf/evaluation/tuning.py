"""A small suite to make choices on, which shares no text with any test split."""

import bisect
import contextlib
import itertools
import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Any

from natcat_tf.evaluation.cateval import GROUPS, Source, cut_texts, first_by_hash, task_from_rows
from natcat_tf.evaluation.task import Suite, Task, choose
from natcat_tf.tables import read_columns

# Short texts are cheap, so their tasks get more rows.
ROWS = {
    "agnews": 400,
    "dbpedia": 300,
    "20newsgroups": 160,
    "emotion": 700,
    "sst2": 600,
    "amazon2": 250,
    "situation": 500,
    "clinc150": 1200,
    "trec": 500,
    "tweet-emotion": 700,
}
SPLITS = {"emotion": ("train_v0", "train_v1"), "sst2": ("train", "dev"), "situation": ("dev",)}
FILES = {"clinc150": "clinc150-train.csv", "trec": "trec.csv", "tweet-emotion": "tweet-emotion.csv"}
WORDS = 150


def tuning_tasks(
    tasks: Collection[str] | None = None, *, size: float = 1.0, source: Source = None
) -> Suite:
    """Samples of train, dev and tuning files, with texts cut to 150 words.

    Args:
        tasks: Which ones; by default all ten.
        size: A factor on each task's rows. 1 gives about 200,000 word pieces in all, and a
            smaller sample is the start of a larger one.
        source: A folder of data files; by default `NATCAT_DATA`, or else downloads.
    """
    if not 0 < size < float("inf"):
        raise ValueError(f"Expected a size above 0. Received: {size}")
    names = choose(tasks, ROWS)
    reserved = ReservedTexts(_test_texts(source))
    found, left_out = [], {}
    for name in names:
        build = _file_task if name in FILES else _cateval_task
        try:
            found.append(build(name, max(1, round(size * ROWS[name])), reserved, source))
        except FileNotFoundError as error:
            left_out[name] = str(error)
    return Suite("Tuning suite", found, left_out)


class ReservedTexts:
    """Texts that may not be tuned on, whatever their case, white space and punctuation.

    A text also matches one that ends with it, as a copy that has lost its title does.
    """

    def __init__(self, texts: Iterable[str]) -> None:
        self._keys = sorted(map(_key, texts))

    def __contains__(self, text: str) -> bool:
        key = _key(text)
        index = bisect.bisect_left(self._keys, key)
        return index < len(self._keys) and self._keys[index].startswith(key)

    def drop_from(self, rows: Iterable[dict[str, Any]]) -> Iterator[dict[str, Any]]:
        return (row for row in rows if row["text"] not in self)


def read_tuning_file(name: str, source: Source) -> list[dict[str, Any]]:
    """The `text` and `label` of each row of a file in the data folder's `tuning`."""
    from tfds_builders.sources import source_folder

    path = Path(source_folder(source) or "$NATCAT_DATA") / "tuning" / name
    if not path.is_file():
        raise FileNotFoundError(f"Expected a CSV file with the columns text and label at {path}")
    return list(read_columns(path, {"text": "text", "label": "label"}))


def _key(text: str) -> str:
    """Letters and digits only, backwards, so that texts with one ending sort together."""
    return re.sub(r"[\W_]+", "", text.casefold())[::-1]


def _test_texts(source: Source) -> Iterator[str]:
    import tfds_builders

    for name in GROUPS:
        with contextlib.suppress(FileNotFoundError):  # What is not here is not reported on.
            yield from (
                row["text"] for row in tfds_builders.read(f"cateval/{name}", "test", source)
            )
    with contextlib.suppress(FileNotFoundError):
        yield from (row["text"] for row in read_tuning_file("clinc150.csv", source))


def _sample(
    rows: Iterable[dict[str, Any]], count: int, reserved: ReservedTexts
) -> list[dict[str, Any]]:
    return cut_texts(first_by_hash(reserved.drop_from(rows), count), WORDS)


def _cateval_task(name: str, count: int, reserved: ReservedTexts, source: Source) -> Task:
    import tfds_builders

    builder = tfds_builders.prepare(f"cateval/{name}", source)
    splits = SPLITS.get(name, ("train",))
    if missing := [split for split in splits if split not in builder.info.splits]:
        raise FileNotFoundError(f"The data of cateval/{name} has no split {missing[0]}")
    rows = itertools.chain.from_iterable(tfds_builders.examples(builder, split) for split in splits)
    return task_from_rows(name, builder, _sample(rows, count, reserved))


def _file_task(name: str, count: int, reserved: ReservedTexts, source: Source) -> Task:
    rows = read_tuning_file(FILES[name], source)
    sample = _sample(rows, count, reserved)
    return Task.from_answers(
        name,
        [row["text"] for row in sample],
        sorted({row["label"] for row in rows}),
        [row["label"] for row in sample],
        group="outside CatEval",
    )

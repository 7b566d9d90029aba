"""A folder of tasks as a suite. Each task is a folder with a `task.json` and a `test.jsonl`."""

import json
import os
from collections.abc import Collection
from pathlib import Path

import msgspec

from natcat_tf.evaluation.task import Suite, Task, choose
from natcat_tf.tables.answers import read_answers

DESCRIPTION = "task.json"


class Description(msgspec.Struct):
    labels: list[str] | dict[str, str]
    multi_label: bool = False
    family: str | None = None


def folder_tasks(
    folder: str | os.PathLike[str],
    tasks: Collection[str] | None = None,
    *,
    sample: int | None = None,
    split: str = "test",
) -> Suite:
    """The tasks in `folder`, or the one that it is, to be measured by macro-F1.

    Args:
        tasks: Which ones, by their folders' names; by default all.
        sample: Take only so many rows, from the top of each file.
        split: Which file of each task to read, such as `"train"` for `train.jsonl`.
    """
    folder = Path(folder).resolve()
    paths = sorted([*folder.glob(DESCRIPTION), *folder.glob(f"*/{DESCRIPTION}")])
    if not paths:
        raise FileNotFoundError(
            f"Expected a folder of tasks, each a folder with a {DESCRIPTION}. Received: {folder}"
        )
    found = {path.parent.name: path.parent for path in paths}
    read = [_task(found[name], split, sample) for name in choose(tasks, found)]
    return Suite(folder.name + f", up to {sample or 0:,} texts a task" * bool(sample), read)


def _task(folder: Path, split: str, sample: int | None) -> Task:
    try:
        described = msgspec.convert(json.loads((folder / DESCRIPTION).read_bytes()), Description)
    except ValueError as error:
        raise ValueError(f"{folder / DESCRIPTION} does not describe a task: {error}") from error
    file = folder / f"{split}.jsonl"
    read = read_answers(file, described.labels, column="text", target_column="labels")
    rows = [
        (text, answer)
        for text, answer in zip(read.texts, read.answers, strict=True)
        if text and (answer or described.multi_label)
    ]
    return Task.from_answers(
        folder.name,
        [text for text, _ in rows[:sample]],
        described.labels,
        [answer for _, answer in rows[:sample]],
        metric="multi_label_f1" if described.multi_label else "macro_f1",
        group=described.family,
        available=len(rows),
    )

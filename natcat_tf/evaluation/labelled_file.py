"""A user's own labelled file as a task."""

import contextlib
import json
import unicodedata
from collections import Counter
from pathlib import Path
from typing import Any

from natcat_tf.evaluation.task import Labels, Task
from natcat_tf.tables import read_columns


def file_task(
    path: str | Path,
    labels: Labels | None = None,
    *,
    column: str | None = None,
    target_column: str | None = None,
    separator: str | None = None,
    name: str | None = None,
    **table_options: Any,
) -> Task:
    """The rows of a table that have both a text and an answer.

    The task is multi-label if a row has several answers: in a JSON list, or split by `separator`.

    Args:
        labels: Names, or a mapping from the file's answers to the words to score.
            By default, the answers themselves.
        column: The column of texts; by default the obvious one.
        target_column: The column of answers; by default the obvious one.
        name: What reports call the task; by default the file's name.
        table_options: `encoding`, `sheet` and `header`, as for `tables.open_table`.
    """
    texts, answers, rows = [], [], 0
    for row in read_columns(path, {"text": column, "label": target_column}, **table_options):
        rows += 1
        answer = _answers_in(row["label"] or "", separator)
        if row["text"] and answer:
            texts.append(row["text"])
            answers.append(answer)
    if not texts:
        raise ValueError(f"Expected rows with a text and an answer in {path}. Received: none")
    spellings = Counter(each for answer in answers for each in answer)
    labels = labels or _commonest(spellings)
    by_key = {_key(label): label for label in labels}
    meant = {each: each if each in labels else by_key.get(_key(each), each) for each in spellings}
    named = [{meant[each] for each in answer} for answer in answers]
    return Task.from_answers(
        name or Path(path).name,
        texts,
        labels,
        named,
        metric="lrap" if max(map(len, named)) > 1 else "accuracy",
        available=rows,
    )


def _answers_in(cell: str, separator: str | None) -> set[str]:
    parts = cell.split(separator) if separator else [cell]
    if cell.startswith("["):
        with contextlib.suppress(json.JSONDecodeError):  # A label such as "[bug]" is no list.
            parts = [str(part) for part in json.loads(cell) if part is not None]
    return {part.strip() for part in parts} - {""}


def _key(answer: str) -> str:
    """What is left of an answer however it was typed. "C", "C++" and "C#" stay apart."""
    return " ".join(unicodedata.normalize("NFKC", answer).casefold().split()).rstrip(".")


def _commonest(spellings: Counter[str]) -> list[str]:
    rarest_first = sorted(spellings, key=lambda spelling: (spellings[spelling], spelling))
    return sorted({_key(spelling): spelling for spelling in rarest_first}.values())

"""A table of texts with the labels that a user knows for them."""

import contextlib
import json
import unicodedata
from collections import Counter
from collections.abc import Collection
from pathlib import Path
from typing import Any, NamedTuple

from natcat_tf.tables.reading import read_columns


class Answered(NamedTuple):
    texts: list[str | None]
    answers: list[set[str]]  # Empty where the cell is.
    labels: list[str]


def read_answers(
    path: str | Path,
    labels: Collection[str] | None,
    *,
    column: str | None = None,
    target_column: str | None = None,
    separator: str | None = None,
    **table_options: Any,
) -> Answered:
    """Answers are spelled as `labels` are; without those, as the table mostly spells them."""
    texts, answers = [], []
    for row in read_columns(path, {"text": column, "label": target_column}, **table_options):
        texts.append(row["text"])
        answers.append(answers_in(row["label"] or "", separator) if row["text"] else set())
    spellings = Counter(each for answer in answers for each in answer)
    labels = labels or _commonest(spellings)
    by_key = {_key(label): label for label in labels}
    meant = {each: each if each in labels else by_key.get(_key(each), each) for each in spellings}
    return Answered(texts, [{meant[each] for each in answer} for answer in answers], list(labels))


def answers_in(cell: str, separator: str | None = None) -> set[str]:
    """One answer, or several: in a JSON list, or split by `separator`."""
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

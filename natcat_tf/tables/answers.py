"""A table of texts with the labels that a user knows for them."""

import contextlib
import json
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any, NamedTuple

from natcat_tf.tables.columns import Names
from natcat_tf.tables.reading import read_columns

# How people and programs write "no answer". "None" and "unknown" are too often real labels.
_NO_ANSWER = re.compile(r"[-‐-―−?._ ]*|[#<(]?n[/.]?a[>)]?|n / a|null|nan|tbd|\\n")


class Answered(NamedTuple):
    texts: list[str | None]
    answers: list[set[str]]  # Empty where the cell is.
    labels: list[str]


def read_answers(
    path: str | Path,
    labels: Collection[str] | None,
    *,
    column: Names = None,
    target_column: str | None = None,
    separator: str | None = None,
    **table_options: Any,
) -> Answered:
    """Answers are spelled as `labels` are; without those, as the table mostly spells them."""
    rows = list(read_columns(path, {"text": column, "label": target_column}, **table_options))
    answers = spelled_alike([row["text"] and row["label"] for row in rows], labels or (), separator)
    return Answered(
        [row["text"] for row in rows], answers, list(labels or sorted(set().union(*answers)))
    )


def spelled_alike(
    cells: Iterable[str | None], labels: Collection[str], separator: str | None
) -> list[set[str]]:
    """Each cell's answers, spelled as `labels` are, or else as the cells mostly spell them."""
    named = {_key(label): label for label in labels}
    answers = [answers_in(cell or "", separator, named) for cell in cells]
    spellings = Counter(each for answer in answers for each in answer)
    by_key = {_key(spelling): spelling for spelling in _commonest(spellings)} | named
    meant = {each: each if each in labels else by_key[_key(each)] for each in spellings}
    return [{meant[each] for each in answer} for answer in answers]


def answers_in(cell: str, separator: str | None = None, named: Collection[str] = ()) -> set[str]:
    """One answer, or several: in a JSON list, or split by `separator`.

    "N/A", "-" and the like are no answer, unless they are among the keys of the `named` labels.
    """
    parts = cell.split(separator) if separator and not _NO_ANSWER.fullmatch(_key(cell)) else [cell]
    if cell.startswith("["):
        with contextlib.suppress(json.JSONDecodeError):  # A label such as "[bug]" is no list.
            parts = [str(part) for part in json.loads(cell) if part is not None]
    keys = {part.strip(): _key(part) for part in parts if part.strip()}
    return {part for part, key in keys.items() if key in named or not _NO_ANSWER.fullmatch(key)}


def _key(answer: str) -> str:
    """What is left of an answer however it was typed. "C", "C++" and "C#" stay apart."""
    return " ".join(unicodedata.normalize("NFKC", answer).casefold().split()).rstrip(".")


def _commonest(spellings: Counter[str]) -> list[str]:
    rarest_first = sorted(spellings, key=lambda spelling: (spellings[spelling], spelling))
    return sorted({_key(spelling): spelling for spelling in rarest_first}.values())

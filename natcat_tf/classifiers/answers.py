"""Checks on the answers that a user gives for texts."""

import difflib
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from natcat_tf.classifiers import inputs
from natcat_tf.system.missing import is_missing

type Named = dict[int, tuple[str, ...]]  # By position; an empty answer says that no label fits.

TYPO = 0.85  # The likeness from which an unknown answer is taken for a slip.


def read_answers(texts: Sequence[str], answers: Iterable[Any] | None, multi_label: bool) -> Named:
    """None, NaN and a blank string are no answer."""
    named: Named = {}
    for row, answer in enumerate(
        () if answers is None else inputs.one_for_each(texts, answers, "target")
    ):
        if is_missing(answer) or (isinstance(answer, str) and not answer.strip()):
            continue
        names = tuple(answer) if inputs.is_label_set(answer) else (answer,)
        if not all(isinstance(name, str) for name in names) or (len(names) > 1 and not multi_label):
            raise ValueError(
                f"Expected the target in row {row} to be None or a label's name, or with "
                f"multi_label a list of names. Received: {answer!r:.60}"
            )
        named[row] = names
    return named


def new_labels(named: Named, labels: Collection[str]) -> list[str]:
    """The answers that are no label yet. One that is nearly a label is an error."""
    firsts = {name: row for row, names in reversed(named.items()) for name in names}
    new = sorted(firsts.keys() - set(labels))
    for name in new:
        if meant := _meant(name, labels):
            raise ValueError(
                f"Expected the target in row {firsts[name]} to be a label, or clearly a new one. "
                f"Received: {name!r:.60}. Did you mean {meant!r}? If not, give it as a label."
            )
    return new


def in_columns(named: Named, labels: Sequence[str]) -> dict[int, tuple[int, ...]]:
    columns = {name: column for column, name in enumerate(labels)}
    for row, names in named.items():
        for name in names:
            if name not in columns:
                hint = f" Did you mean {meant!r}?" if (meant := _meant(name, labels)) else ""
                raise ValueError(
                    f"Expected the target in row {row} to be None or one of {labels!r:.200}. "
                    f"Received: {name!r:.60}.{hint}"
                )
    return {row: tuple(sorted({columns[n] for n in names})) for row, names in named.items()}


def _meant(name: str, labels: Collection[str]) -> str | None:
    plain = {label.strip().casefold(): label for label in labels}
    close = difflib.get_close_matches(name.strip().casefold(), plain, 1, TYPO)
    return plain[close[0]] if close else None

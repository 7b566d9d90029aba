"""What auditing gives back."""

from typing import Self


class Suspect(int):
    """The position of a text whose given answer is probably wrong. It indexes like any int.

    Attributes:
        label: the label that the other answers suggest; None if they suggest none.
        labels: with `multi_label`, all that they suggest, best first.
        doubt: from 0 to 1, how firmly they contradict the given answer.
    """

    labels: tuple[str, ...]
    doubt: float

    def __new__(cls, row: int, labels: tuple[str, ...] = (), doubt: float = 0.0) -> Self:
        suspect = super().__new__(cls, row)
        suspect.labels, suspect.doubt = labels, doubt
        return suspect

    @property
    def label(self) -> str | None:
        return self.labels[0] if self.labels else None

"""What discovering gives back."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Topic:
    """A proposed label.

    Attributes:
        label: a short name, or "other" for the texts that belong to no topic.
        share: its part of the texts that are not blank.
        rows: its texts' positions, the most typical first.
    """

    label: str
    share: float
    rows: list[int] = field(repr=False)

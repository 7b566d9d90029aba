"""What classifying gives back."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Prediction:
    """The answer for one text. `pandas.DataFrame(predictions)` makes a table of many.

    Attributes:
        label: the best label, or None if the text is blank or no label reaches the threshold.
        score: the best label's entry in `scores`, even if it fell short; None for a blank text.
        scores: each label's probability, best first. They sum to one, unless `multi_label` is set
            or there is one label: then each is independent of the others.
        labels: with `multi_label`, all that reach the threshold; otherwise just `label`, if any.
        truncated: whether the text was longer than the model reads.
    """

    label: str | None
    score: float | None
    scores: dict[str, float]
    labels: tuple[str, ...]
    truncated: bool = False

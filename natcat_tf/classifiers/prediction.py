"""What classifying gives back."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

type Scores = dict[str, float]


class _BuiltWhenRead:
    """A field that may be given as a function. Ranking thousands of labels outlasts the model."""

    def __get__(self, prediction: Any, _: type | None = None) -> Scores:
        if prediction is None:
            raise AttributeError("scores")  # A subclass would take it for a default.
        fields = vars(prediction)
        if callable(scores := fields["scores"]):
            fields["scores"] = scores()
        return fields["scores"]

    def __set__(self, prediction: Any, scores: Scores | Callable[[], Scores]) -> None:
        vars(prediction)["scores"] = scores


@dataclass(frozen=True)
class Prediction:
    """The answer for one text. `pandas.DataFrame(predictions)` makes a table of many.

    Attributes:
        label: the best label; None for a blank or junk text, or if it does not pass.
        score: the best label's entry in `scores`, even if it fell short; None for blank or junk.
        scores: each label's probability, best first. They sum to one, unless `multi_label` is set
            or there is one label: then each is independent of the others.
        labels: with `multi_label`, all that reach those; otherwise just `label`, if any.
        truncated: whether the text was longer than the model reads.
    """

    label: str | None
    score: float | None
    scores: dict[str, float]
    labels: tuple[str, ...]
    truncated: bool = False

    @property
    def path(self) -> tuple[str, ...]:
        """The way down to `label`, which is its last part. It is empty if there is no label."""
        return () if self.label is None else (self.label,)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"scores": self.scores}


Prediction.scores = _BuiltWhenRead()  # type: ignore[assignment]


@dataclass(frozen=True)
class NestedPrediction(Prediction):
    """Among labels in groups. `scores` has the groups too, after the labels.

    Where the best label misses `min_score`, `label` and `score` are the deepest sure group's.
    """

    path: tuple[str, ...] = ()

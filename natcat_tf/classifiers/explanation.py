"""What `explain` gives back."""

import dataclasses
from typing import TYPE_CHECKING, NamedTuple

from natcat_tf.classifiers.prediction import Prediction

if TYPE_CHECKING:
    from natcat_tf.models.sense_engine import Attended


class Passage(NamedTuple):
    start: int  # It is `text[start:end]` of the text as it was given.
    end: int
    text: str
    scores: dict[str, float]  # Those that it gets when it is classified alone, best first.


@dataclasses.dataclass(frozen=True)
class Explanation:
    """`domain` and `senses` are a sense classifier's."""

    prediction: Prediction
    domain: str | None = None
    senses: tuple[Attended, ...] = ()  # The most attended first.
    passages: tuple[Passage, ...] = ()  # The most decisive first.

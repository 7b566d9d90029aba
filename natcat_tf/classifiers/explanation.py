"""What `explain` gives back."""

import dataclasses
from typing import TYPE_CHECKING

from natcat_tf.classifiers.prediction import Prediction

if TYPE_CHECKING:
    from natcat_tf.models.sense_engine import Attended


@dataclasses.dataclass(frozen=True)
class Explanation:
    prediction: Prediction
    domain: str | None = None
    senses: tuple[Attended, ...] = ()  # The most attended first.

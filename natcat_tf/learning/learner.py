"""A classifier without its engine: all that learning reads or changes."""

import copy
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from natcat_tf.learning.lessons import Lessons
from natcat_tf.learning.pile import Pile
from natcat_tf.learning.space import blocks
from natcat_tf.models.decision import Decision, Head
from natcat_tf.storage.manifest import FixedLabels


@dataclass(frozen=True, eq=False)
class Learner:
    """Its head's columns follow the labels' sorted names.

    Attributes:
        zero_shot: the head that its labels' words give, if it has learnt from no answers since.
    """

    settings: FixedLabels
    head: Head
    lessons: Lessons = field(default_factory=Lessons)
    zero_shot: Head | None = None

    @property
    def labels(self) -> int:
        return len(self.head.bias)

    @property
    def competing(self) -> bool:
        return self.labels > 1 and not self.settings.multi_label

    def decisions(
        self, pile: Pile, rows: np.ndarray, min_score: float | None = None
    ) -> Iterator[tuple[np.ndarray, Decision]]:
        """Blocks of `rows`, with what it says of them under this `min_score`, not its own."""
        settings = copy.replace(self.settings, min_score=min_score)
        for block in blocks(len(rows), self.labels):
            part = rows[block]
            yield part, settings.decide(self.head(pile.features[part], pile.blank[part]))

    def chosen(self, decision: Decision) -> np.ndarray:
        """[texts, labels]: those that it gives."""
        if not self.competing:
            return decision.passes
        return decision.passes & (np.arange(self.labels) == decision.best[:, None])

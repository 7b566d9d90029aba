"""A yes-or-no label's logit for a text, from those of its passages. For NumPy and for graphs.

Labels that compete never use it: they ask what a text is mostly about, and its strongest sentence
answers that worse than the whole does.
"""

from typing import Annotated

import msgspec

from natcat_tf.models.decision import BLANK_LOGIT
from natcat_tf.system.records import Positive, Record
from natcat_tf.text.arrays import Tensor, operations, segment_max, segment_sum


class PassageScoring(Record, frozen=True):
    """The passages give `softness * log(mean(exp(logit / softness)))`.

    That is the best one's logit, less `softness * log(passages)` where it stands alone, since the
    best of many is high by chance. A second mention wins some of that back.

    Attributes:
        softness: in calibrated logits. More of it gives fewer false alarms, and more misses.
        whole_characters: a text up to this long is also read whole, and gets the higher logit.
    """

    softness: Positive = 0.6
    whole_characters: Annotated[int, msgspec.Meta(ge=0)] = 300

    def combine(self, wholes: Tensor, passages: Tensor, owners: Tensor) -> Tensor:
        """Logits [texts, labels]. What was not read, or is junk, holds `BLANK_LOGIT`.

        Args:
            owners: for each row of `passages`, its row of `wholes`.
        """
        ops = operations(wholes)
        texts, present = ops.shape(wholes)[0], passages > BLANK_LOGIT
        best = ops.maximum(segment_max(passages, owners, texts), BLANK_LOGIT)
        odds = ops.exp((passages - ops.take(best, owners, axis=0)) / self.softness)
        total, count = (
            segment_sum(ops.where(present, each, 0.0), owners, texts)
            for each in (odds, ops.ones_like(odds))
        )
        mean = ops.where(count > 0, total, 1.0) / ops.maximum(count, 1.0)
        return ops.maximum(wholes, best + self.softness * ops.log(mean))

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
    """The passages give `s * log(mean(exp(logit / s)))`, with `s = softness * sqrt(log10(count))`.

    That is the best one's logit, less `s * log(count)` where it stands alone, since the best of
    many is high by chance. A second mention wins some of that back. With a constant `s`, false
    alarms would still grow with the count.

    Attributes:
        softness: in calibrated logits. More of it gives fewer false alarms, and more misses.
        whole_characters: a text up to this long is also read whole, and gets the higher logit.
    """

    softness: Positive = 0.48
    whole_characters: Annotated[int, msgspec.Meta(ge=0)] = 300

    def combine(self, wholes: Tensor, passages: Tensor, owners: Tensor) -> Tensor:
        """Logits [texts, labels]. What was not read, or is junk, holds `BLANK_LOGIT`.

        Args:
            owners: for each row of `passages`, its row of `wholes`.
        """
        ops = operations(wholes)
        texts, present = ops.shape(wholes)[0], passages > BLANK_LOGIT
        best = ops.maximum(segment_max(passages, owners, texts), BLANK_LOGIT)
        count = segment_sum(ops.where(present, ops.ones_like(passages), 0.0), owners, texts)
        soft = self.softness * ops.sqrt(ops.log10(ops.maximum(count, 2.0)))
        below = passages - ops.take(best, owners, axis=0)
        odds = ops.exp(below / ops.take(soft, owners, axis=0))
        total = segment_sum(ops.where(present, odds, 0.0), owners, texts)
        mean = ops.where(count > 0, total, 1.0) / ops.maximum(count, 1.0)
        return ops.maximum(wholes, best + soft * ops.log(mean))

"""What one training step sees."""

from typing import NamedTuple

import numpy as np

IGNORED = -1.0  # A target that says nothing.
UNTAUGHT = -1e4  # A teacher's logit that says nothing.


class Batch(NamedTuple):
    text_ids: np.ndarray  # [texts, tokens]
    label_ids: np.ndarray  # [texts, labels, tokens], or [labels, tokens] if all texts share them
    targets: np.ndarray  # [texts, labels]: the probability that a label fits, or IGNORED
    taught: np.ndarray  # [texts, labels]: a teacher's logits, or UNTAUGHT

    def split(self, parts: int) -> list[Batch]:
        columns = [
            [array] * parts
            if array is self.label_ids and array.ndim == 2
            else np.split(array, parts)
            for array in self
        ]
        return [Batch(*part) for part in zip(*columns, strict=True)]

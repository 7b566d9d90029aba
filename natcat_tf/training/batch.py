"""What one training step sees."""

from typing import NamedTuple

import numpy as np

IGNORED = -1.0  # A target that says nothing.


class Batch(NamedTuple):
    text_ids: np.ndarray  # [texts, tokens]
    label_ids: np.ndarray  # [texts, labels, tokens], or [labels, tokens] if all texts share them
    targets: np.ndarray  # [texts, labels]: the probability that a label fits, or IGNORED

    def split(self, parts: int) -> list[Batch]:
        shared = self.label_ids.ndim == 2
        labels = [self.label_ids] * parts if shared else np.split(self.label_ids, parts)
        columns = np.split(self.text_ids, parts), labels, np.split(self.targets, parts)
        return [Batch(*part) for part in zip(*columns, strict=True)]

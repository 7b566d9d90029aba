"""The NatCat paper's `[CLS] label [SEP] text [SEP]` scorer in PyTorch.

Its head is untrained, which changes nothing in its speed. It has no accuracy to report.
"""

import functools

import numpy as np
import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from benchmarks.checkpoints import snapshot
from benchmarks.runner import Runner, Score, batches, by_length
from benchmarks.systems import System


class Pair(Runner):
    batch_sizes = (14, 7)

    def __init__(self, system: System) -> None:
        self.folder = snapshot(system.model)
        self.tokenizer = AutoTokenizer.from_pretrained(self.folder)
        self.model = AutoModelForSequenceClassification.from_pretrained(
            self.folder, dtype=getattr(torch, system.precision)
        )

    def scorer(self, labels: list[str], multi_label: bool = False) -> Score:
        def score(texts: list[str]) -> np.ndarray:
            pairs = [(label, text) for text in texts for label in labels]
            logits = torch.cat([self._logits(batch) for batch in batches(pairs, self.batch_size)])
            return (logits[:, 1] - logits[:, 0]).reshape(len(texts), len(labels)).numpy()

        return functools.partial(by_length, score)

    def tokens(self, text: str, labels: list[str]) -> int:
        return sum(len(self.tokenizer.encode(label, text)) for label in labels)

    @torch.inference_mode()
    def _logits(self, pairs: list[tuple[str, str]]) -> torch.Tensor:
        return self.model(**self.tokenizer(pairs, padding=True, return_tensors="pt")).logits.float()

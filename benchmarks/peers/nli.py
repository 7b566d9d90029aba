"""The transformers zero-shot pipeline, which runs an entailment model once for each label."""

import functools

import numpy as np
import torch
from transformers import pipeline

from benchmarks.checkpoints import BART, DEBERTA, snapshot
from benchmarks.runner import Runner, Score, by_length
from benchmarks.systems import System

# What each model's card uses.
TEMPLATES = {BART: "This example is {}.", DEBERTA: "This text is about {}"}


class Pipeline(Runner):
    batch_sizes = (14, 7)  # Pairs. Those of one text need no padding.

    def __init__(self, system: System) -> None:
        self.folder, self.template = snapshot(system.model), TEMPLATES[system.model]
        self.pipeline = pipeline(
            "zero-shot-classification",
            str(self.folder),
            dtype=getattr(torch, system.precision),
            device="cpu",
        )
        self.pipeline.model.config.use_cache = False  # Nothing is generated.

    def scorer(self, labels: list[str], multi_label: bool = False) -> Score:
        def score(texts: list[str]) -> np.ndarray:
            answers = self.pipeline(
                texts,
                labels,
                hypothesis_template=self.template,
                multi_label=multi_label,
                batch_size=self.batch_size,
            )
            found = [dict(zip(one["labels"], one["scores"], strict=True)) for one in answers]
            return np.array([[scores[name] for name in labels] for scores in found])

        return functools.partial(by_length, score)

    def tokens(self, text: str, labels: list[str]) -> int:
        encode = self.pipeline.tokenizer.encode
        return sum(len(encode(text, self.template.format(label))) for label in labels)

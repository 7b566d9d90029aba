"""Runs a converted network in LiteRT: the fastest way on a CPU, and it needs no TensorFlow."""

import functools
import itertools
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from natcat_tf.models.tokenizer import Tokenizer, pad
from natcat_tf.models.traits import Traits
from natcat_tf.models.window_plan import MAX_TEXT_TOKENS, batch_size, split_evenly
from natcat_tf.runtime.interface import Ids
from natcat_tf.runtime.interpreter import LiteFunction

if TYPE_CHECKING:
    from natcat_tf.models.network import Network

BATCH_TOKENS = 512  # More no longer fit the processor's cache.
# Padding changes the last bits of a softmax, and rounding to int8 would magnify that.
BATCH_PADDING = {"float32": 12, "int8": 0}
LABEL_TOKENS = 400  # A one-pass scorer reads the text again for each such share of the labels.
PAIRED_LABELS = 8


class LiteRuntime:
    """`load_network` is called only if the Keras model itself is wanted, as for an export."""

    def __init__(
        self,
        path: Path,
        precision: str,
        traits: Traits,
        tokenizer: Tokenizer,
        load_network: Callable[[], "Network"],
    ) -> None:
        self.traits, self.tokenizer, self._load_network = traits, tokenizer, load_network
        self._padding = BATCH_PADDING[precision]
        self._run = LiteFunction(path)

    @functools.cached_property
    def network(self) -> "Network":
        return self._load_network()

    def text_vectors(self, texts: Sequence[Ids]) -> np.ndarray:
        return self._unit_vectors(self.traits.text_opening, texts)

    def label_vectors(self, labels: Sequence[Ids]) -> np.ndarray:
        return self._unit_vectors(self.traits.label_opening, labels)

    def scorer_logits(self, texts: Sequence[Ids], labels: Sequence[Ids]) -> np.ndarray:
        if self.traits.layout == "pair":
            shares = np.arange(len(labels)) // PAIRED_LABELS
        else:
            shares = np.cumsum([len(ids) for ids in labels]) // LABEL_TOKENS
        parts = [list(itertools.compress(labels, shares == share)) for share in np.unique(shares)]
        return np.concatenate([self._logits(texts, part) for part in parts], axis=1)

    def _logits(self, texts: Sequence[Ids], labels: Sequence[Ids]) -> np.ndarray:
        padded, label_tokens = pad(labels), sum(map(len, labels))
        copies = len(labels) if self.traits.layout == "pair" else 1
        return self._mean_over_windows(
            lambda ids: self._run(ids, np.tile(padded, (len(ids), 1, 1))),
            texts,
            outputs=len(labels),
            cost=lambda tokens: tokens * copies + label_tokens,
        )

    def _unit_vectors(self, opening: Ids, rows: Sequence[Ids]) -> np.ndarray:
        means = self._mean_over_windows(
            lambda ids: self._run(np.full((len(ids), len(opening)), opening, np.int32), ids),
            rows,
            outputs=self.traits.hidden_dim,
            cost=lambda tokens: tokens + len(opening) + 1,
        )
        return means / np.maximum(np.linalg.norm(means, axis=1, keepdims=True), 1e-6)

    def _mean_over_windows(
        self,
        read: Callable[[np.ndarray], np.ndarray],
        rows: Sequence[Ids],
        *,
        outputs: int,
        cost: Callable[[int], int],
    ) -> np.ndarray:
        ids = [token for row in rows for token in row[:MAX_TEXT_TOKENS]]
        sizes, owners = split_evenly(np.minimum([len(row) for row in rows], MAX_TEXT_TOKENS))
        ends, order = np.cumsum(sizes), np.argsort(-sizes, kind="stable")
        lengths, sums, start = sizes[order], np.zeros((len(rows), outputs), np.float32), 0
        while start < len(order):
            size = batch_size(lengths[start:], BATCH_TOKENS // cost(lengths[start]), self._padding)
            batch, start = order[start : start + size], start + size
            values = read(pad([ids[ends[i] - sizes[i] : ends[i]] for i in batch]))
            for owner, value in zip(owners[batch], values, strict=True):
                sums[owner] += value
        counts = np.bincount(owners, minlength=len(rows)).astype(np.float32)
        return sums / np.maximum(counts, 1)[:, None]

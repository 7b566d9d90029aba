"""Runs a converted network in LiteRT: the fastest way on a CPU, and it needs no TensorFlow."""

import functools
import itertools
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from natcat_tf.text.tokenizer import Tokenizer
from natcat_tf.text.tokenizer import pad
from natcat_tf.models.traits import Traits
from natcat_tf.text.windows import MAX_TEXT_TOKENS
from natcat_tf.text.windows import batch_size
from natcat_tf.text.windows import split_evenly
from natcat_tf.runtime.interface import Ids
from natcat_tf.runtime.interpreter import Inputs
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
        self._function = LiteFunction(path)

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
            lambda ids: (ids, np.tile(padded, (len(ids), 1, 1))),
            texts,
            outputs=len(labels),
            cost=lambda tokens: tokens * copies + label_tokens,
        )

    def _unit_vectors(self, opening: Ids, rows: Sequence[Ids]) -> np.ndarray:
        means = self._mean_over_windows(
            lambda ids: (np.full((len(ids), len(opening)), opening, np.int32), ids),
            rows,
            outputs=self.traits.hidden_dim,
            cost=lambda tokens: tokens + len(opening) + 1,
        )
        return means / np.maximum(np.linalg.norm(means, axis=1, keepdims=True), 1e-6)

    def _mean_over_windows(
        self,
        inputs: Callable[[np.ndarray], Inputs],
        rows: Sequence[Ids],
        *,
        outputs: int,
        cost: Callable[[int], int],
    ) -> np.ndarray:
        ids = [token for row in rows for token in row[:MAX_TEXT_TOKENS]]
        sizes, owners = split_evenly(np.minimum([len(row) for row in rows], MAX_TEXT_TOKENS))
        order = np.argsort(-sizes, kind="stable")
        windows = [
            ids[end - size : end]
            for end, size in zip(np.cumsum(sizes)[order], sizes[order], strict=True)
        ]
        lengths, batches, start = sizes[order], [], 0
        while start < len(windows):
            size = batch_size(lengths[start:], BATCH_TOKENS // cost(lengths[start]), self._padding)
            batches.append(inputs(pad(windows[start : start + size])))
            start += size
        sums = np.zeros((len(rows), outputs), np.float32)
        for owner, value in zip(
            owners[order], itertools.chain(*self._function.map(batches)), strict=True
        ):
            sums[owner] += value
        counts = np.bincount(owners, minlength=len(rows)).astype(np.float32)
        return sums / np.maximum(counts, 1)[:, None]

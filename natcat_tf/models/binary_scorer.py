"""NatCat's model (§4.1): one logit for a document and a category, read together."""

import hashlib
import itertools
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Literal

import numpy as np
from tqdm.auto import tqdm

from natcat_tf.models.batching import mean_over_windows
from natcat_tf.models.kind import Kind, Parts
from natcat_tf.models.network import Network, Signature, Traits
from natcat_tf.models.network_engine import NetworkEngine
from natcat_tf.system.lazy import keras, ops, tf
from natcat_tf.text.arrays import Tensor
from natcat_tf.text.padding import count_tokens, is_token, join, squeeze_order
from natcat_tf.text.tokenizer import PAD, Ids, Tokenizer, pad
from natcat_tf.text.windows import MAX_TEXT_TOKENS

if TYPE_CHECKING:
    from natcat_tf.backbones.block import KeysAndValues
    from natcat_tf.backbones.encoder import Encoder

Layout = Literal["one_pass", "pair", "entailment"]

# Labels read at once. It bounds memory, and the masked attention between labels.
LABELS_PER_CHUNK = {"one_pass": 32, "pair": 4, "entailment": 4}
LABEL_TOKENS = 400  # Outside a graph, a text is read again for each such share of the labels,
PAIRED_LABELS = 8  # or for each of these many, where they are read in pairs.


class BinaryScorerConfig(Kind, frozen=True, tag="binary_scorer"):
    layout: Layout = "one_pass"

    def network(self, encoder: Encoder, tokenizer: Tokenizer) -> BinaryScorer:
        return BinaryScorer(encoder, tokenizer, layout=self.layout)

    def engine(self, parts: Parts) -> BinaryScorerEngine:
        return BinaryScorerEngine(parts.runtime())


class BinaryScorer(Network):
    """Scores each text against labels of its own.

    Args:
        layout: `"pair"` is the paper's `[CLS] label [SEP] text [SEP]`, with the head of a Hugging
            Face sequence classifier. `"entailment"` is the same with the text first, as a premise.
            `"one_pass"` encodes the text once; each label then attends to the text and to itself,
            from the position where the text ends.
        seed: for the head's first weights.
    """

    def __init__(
        self,
        encoder: Encoder,
        tokenizer: Tokenizer,
        *,
        layout: Layout = "one_pass",
        seed: int = 0,
    ) -> None:
        super().__init__(encoder, tokenizer)
        self.layout = layout
        self.labels_per_chunk = LABELS_PER_CHUNK[layout]
        hidden = encoder.hidden_dim
        normal = keras.initializers.RandomNormal(stddev=0.02, seed=seed)
        self.add_head_weight("kernel", (hidden, 1), normal)
        self.add_head_weight("bias", (), "zeros")
        if layout != "one_pass":
            self.add_head_weight("pool_kernel", (hidden, hidden), normal)
            self.add_head_weight("pool_bias", (hidden,), "zeros")
        elif tokenizer.is_byte_level:
            self.label_prefix = " "  # BPE spells a word differently when no space precedes it.

    def traits(self) -> Traits:
        return super().traits() | {"layout": self.layout}

    def signature(self) -> Signature:
        return [((None, None), "int32"), ((None, None, None), "int32")]

    def call(self, text_ids: Tensor, label_ids: Tensor, seed: Tensor = None) -> Tensor:
        """Logits [texts, labels] for `label_ids` [texts, labels, tokens]."""
        if self.layout != "one_pass":
            return self._score_pairs(text_ids, label_ids, seed)
        memory = self._read(text_ids, seed)
        return self._score_labels(*memory, label_ids, None if seed is None else -seed)

    def score_in_chunks(self, text_ids: Tensor, label_ids: Tensor) -> Tensor:
        """The same as `call`, in memory that does not grow with the number of labels."""
        texts, labels, tokens = ops.shape(label_ids)
        size = ops.minimum(labels, self.labels_per_chunk)
        padded = ops.pad(label_ids, [[0, 0], [0, -labels % size], [0, 0]], constant_values=PAD)
        chunks = ops.transpose(ops.reshape(padded, (texts, -1, size, tokens)), (1, 0, 2, 3))
        memory = self._read(text_ids, None) if self.layout == "one_pass" else None

        def score_next(done: Tensor, logits: Tensor) -> tuple[Tensor, Tensor]:
            if memory:
                chunk = self._score_labels(*memory, chunks[done], None)
            else:
                chunk = self._score_pairs(text_ids, chunks[done], None)
            return done + 1, ops.scatter_update(logits, ops.reshape(done, (1, 1)), chunk[None])

        count = ops.shape(chunks)[0]
        _, logits = ops.while_loop(
            lambda done, _: done < count, score_next, (0, ops.zeros((count, texts, size)))
        )
        return ops.reshape(ops.transpose(logits, (1, 0, 2)), (texts, -1))[:, :labels]

    def _read(self, text_ids: Tensor, seed: Tensor) -> tuple[Tensor, list[KeysAndValues]]:
        ids = join([self.tokenizer.start_id], text_ids, [self.tokenizer.end_id])
        return ids, self.encoder(ids, seed=seed)[1]

    def _score_labels(
        self, text_ids: Tensor, memory: list[KeysAndValues], label_ids: Tensor, seed: Tensor
    ) -> Tensor:
        texts, labels, tokens = ops.shape(label_ids)
        flat = ops.reshape(label_ids, (texts, -1))
        order = squeeze_order(flat)
        ids = ops.take_along_axis(flat, order, axis=1)
        owners = ops.where(is_token(ids), order // tokens, PAD)
        sees_text = ops.tile(ops.expand_dims(is_token(text_ids), 1), (1, ops.shape(ids)[1], 1))
        sees_label = ops.equal(ops.expand_dims(owners, 2), ops.expand_dims(owners, 1))
        states, _ = self.encoder(
            ids,
            positions=ops.expand_dims(count_tokens(text_ids), 1) + order % tokens,
            segments=ops.ones_like(ids),
            attention_mask=ops.concatenate([sees_text, sees_label], axis=2),
            memory=memory,
            seed=seed,
        )
        membership = ops.cast(
            ops.equal(ops.reshape(ops.arange(labels), (1, -1, 1)), ops.expand_dims(owners, 1)),
            "float32",
        )
        sizes = ops.cast(ops.maximum(count_tokens(label_ids), 1), "float32")
        return self._logit(ops.matmul(membership, states) / ops.expand_dims(sizes, 2))

    def _score_pairs(self, text_ids: Tensor, label_ids: Tensor, seed: Tensor) -> Tensor:
        texts, labels, tokens = ops.shape(label_ids)
        first, second = ops.reshape(label_ids, (-1, tokens)), ops.repeat(text_ids, labels, axis=0)
        if self.layout == "entailment":
            first, second = second, first
        start, end = [self.tokenizer.start_id], [self.tokenizer.end_id]
        ids = join(start, first, self.tokenizer.between_ids, second, end)
        in_second = ops.arange(ops.shape(ids)[1]) >= ops.expand_dims(count_tokens(first), 1) + 2
        states, _ = self.encoder(ids, segments=ops.where(in_second, 1, 0), seed=seed)
        pooled = self.encoder.pool_activation(
            ops.matmul(states[:, 0], self.head["pool_kernel"]) + self.head["pool_bias"]
        )
        return ops.reshape(self._logit(pooled), (texts, labels))

    def _logit(self, states: Tensor) -> Tensor:
        return ops.squeeze(ops.matmul(states, self.head["kernel"]), -1) + self.head["bias"]


class BinaryScorerEngine(NetworkEngine):
    """Its features are the network's logits, one for each label."""

    def values(self, texts: Sequence[Ids], bar: tqdm | None = None) -> np.ndarray:
        return self.remembered(
            lambda ids: self.logits(ids, self.label_ids),
            texts,
            hashlib.blake2b(repr(self.label_ids).encode()).digest(),
            "texts" if bar is None else bar,
            extra_tokens=sum(map(len, self.label_ids)),
        )

    def logits(self, texts: Sequence[Ids], labels: Sequence[Ids]) -> np.ndarray:
        if self.traits["layout"] != "one_pass":
            shares = np.arange(len(labels)) // PAIRED_LABELS
        else:
            shares = np.cumsum([len(ids) for ids in labels]) // LABEL_TOKENS
        parts = [list(itertools.compress(labels, shares == share)) for share in np.unique(shares)]
        return np.concatenate([self._logits(texts, part) for part in parts], axis=1)

    def pair_logits(self, texts: Sequence[Ids], labels: Sequence[Ids]) -> np.ndarray:
        """Each text's logit for the one label at its position."""

        def compute(pairs: Sequence[Ids]) -> np.ndarray:
            own = [pair[: pair.index(PAD)] for pair in pairs]
            return mean_over_windows(
                self.runtime,
                lambda ids, rows: (ids, pad([own[row] for row in rows])[:, None]),
                [pair[len(label) + 1 :] for pair, label in zip(pairs, own, strict=True)],
                outputs=1,
                cost=lambda tokens: tokens + 3,
                added=np.array([len(label) for label in own]),
            )

        pairs = [[*b, PAD, *a[:MAX_TEXT_TOKENS]] for a, b in zip(texts, labels, strict=True)]
        if not pairs:
            return np.zeros(0, np.float32)
        return self.remembered(compute, pairs, b"pair", tqdm(disable=True))[:, 0]

    def graph_pair_logits(self, texts: Tensor, labels: Tensor) -> Tensor:
        """`pair_logits`, for ragged ids."""
        from natcat_tf.text import graph_windows

        longest = tf.cast(tf.reduce_max(labels.row_lengths()), tf.int32)
        return graph_windows.mean_over_windows(
            lambda ids, rows: self.network(ids, tf.gather(labels, rows).to_tensor(PAD)[:, None]),
            texts,
            outputs=1,
            cost=lambda tokens: tokens + longest,
        )[:, 0]

    def graph_values(self, texts: Tensor) -> Tensor:
        return self._graph_logits(texts, tf.constant(pad(self.label_ids)))

    def graph_logits(self, texts: Tensor, labels: Tensor) -> Callable[[Tensor, Tensor], Tensor]:
        return lambda rows, places: self._graph_logits(
            tf.gather(texts, rows), tf.gather(labels, places).to_tensor(PAD)
        )

    def _logits(self, texts: Sequence[Ids], labels: Sequence[Ids]) -> np.ndarray:
        padded, label_tokens = pad(labels), sum(map(len, labels))
        copies = len(labels) if self.traits["layout"] != "one_pass" else 1
        return mean_over_windows(
            self.runtime,
            lambda ids, _: (ids, np.tile(padded, (len(ids), 1, 1))),
            texts,
            outputs=len(labels),
            cost=lambda tokens: tokens * copies + label_tokens,
        )

    def _graph_logits(self, texts: Tensor, label_ids: Tensor) -> Tensor:
        from natcat_tf.text import graph_windows

        network, labels = self.network, tf.shape(label_ids)[0]
        at_once = tf.minimum(labels, network.labels_per_chunk)
        label_tokens = tf.reduce_sum(count_tokens(label_ids[:at_once]))
        copies = at_once if network.layout != "one_pass" else 1
        return graph_windows.mean_over_windows(
            lambda ids, rows: network.score_in_chunks(
                ids, tf.tile(label_ids[None], (tf.size(rows), 1, 1))
            ),
            texts,
            outputs=labels,
            cost=lambda tokens: tokens * copies + label_tokens,
        )

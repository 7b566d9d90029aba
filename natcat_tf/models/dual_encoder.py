"""The model that embeds texts and labels apart."""

import functools
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import msgspec
import numpy as np
from tqdm.auto import tqdm

from natcat_tf.models.batching import mean_over_windows
from natcat_tf.models.decision import Head
from natcat_tf.models.engine import Features
from natcat_tf.models.kind import Kind, Parts
from natcat_tf.models.network import Network, Runtime, Signature, Traits
from natcat_tf.models.network_engine import NetworkEngine
from natcat_tf.system.lazy import keras, ops, tf
from natcat_tf.system.records import Positive
from natcat_tf.text.arrays import Tensor
from natcat_tf.text.padding import is_token, join
from natcat_tf.text.tokenizer import Ids, Tokenizer

if TYPE_CHECKING:
    from natcat_tf.backbones.encoder import Encoder


class DualEncoderConfig(Kind, frozen=True, tag="dual_encoder"):
    embeds = True

    text_prompt: str = ""
    label_prompt: str = ""
    scale: Positive = 50.0

    def network(self, encoder: Encoder, tokenizer: Tokenizer) -> DualEncoder:
        return DualEncoder(encoder, tokenizer, **msgspec.structs.asdict(self))

    def engine(self, parts: Parts) -> DualEncoderEngine:
        return DualEncoderEngine(parts.runtime())


class DualEncoder(Network):
    """A logit is the scaled cosine of a text's and a label's mean token state, plus a bias.

    Args:
        text_prompt, label_prompt: words that the backbone expects first, such as `"query:"`.
        scale: what the cosine is multiplied by.
    """

    shares_labels = True

    def __init__(
        self,
        encoder: Encoder,
        tokenizer: Tokenizer,
        *,
        text_prompt: str = "",
        label_prompt: str = "",
        scale: float = 50.0,
    ) -> None:
        super().__init__(encoder, tokenizer)
        self.text_opening, self.label_opening = (
            [tokenizer.start_id, *ids] for ids in tokenizer([text_prompt, label_prompt])
        )
        self.scale = scale
        # The cosine at which a label is as likely to fit as not.
        self.add_head_weight("even_cosine", (), keras.initializers.Constant(0.8))

    def traits(self) -> Traits:
        return super().traits() | {
            "text_opening": self.text_opening,
            "label_opening": self.label_opening,
            "scale": self.scale,
            "even_cosine": float(self.head["even_cosine"].numpy()),
        }

    def idle_weights(self) -> list[Any]:
        return [*super().idle_weights(), self.head["even_cosine"]]

    def signature(self) -> Signature:
        return [((None, None), "int32")] * 2

    def infer(self, opening: Tensor, ids: Tensor) -> Tensor:
        return self.embed(opening, ids)

    def call(self, text_ids: Tensor, label_ids: Tensor, seed: Tensor = None) -> Tensor:
        """Logits [texts, labels] for `label_ids` [labels, tokens], which all texts share."""
        texts = self.embed_texts(text_ids, seed)
        labels = self.embed_labels(label_ids, None if seed is None else -seed)
        return self.compare(texts, labels)

    def compare(self, texts: Tensor, labels: Tensor) -> Tensor:
        """Logits [texts, labels] for unit vectors."""
        return self.scale * (ops.matmul(texts, ops.transpose(labels)) - self.head["even_cosine"])

    def embed_texts(self, ids: Tensor, seed: Tensor = None) -> Tensor:
        return self.embed(self.text_opening, ids, seed)

    def embed_labels(self, ids: Tensor, seed: Tensor = None) -> Tensor:
        return self.embed(self.label_opening, ids, seed)

    def embed(self, opening: Tensor | list[int], ids: Tensor, seed: Tensor = None) -> Tensor:
        """Unit vectors. `opening` is the ids that go before each row."""
        ids = join(opening, ids, [self.tokenizer.end_id])
        states, _ = self.encoder(ids, seed=seed)
        sums = ops.sum(states * ops.expand_dims(ops.cast(is_token(ids), "float32"), 2), axis=1)
        return ops.normalize(self.project(sums))

    def project(self, pooled: Tensor) -> Tensor:
        return pooled


class DualEncoderEngine(NetworkEngine):
    """Its features are the texts' unit vectors, and its labels are all in the head."""

    def __init__(self, runtime: Runtime) -> None:
        super().__init__(runtime)
        self.width = self.traits["hidden_dim"]

    def head(self) -> Head:
        return self.vector_head(self.label_vectors(self.label_ids))

    def vector_head(self, labels: np.ndarray) -> Head:
        scale = self.traits["scale"]
        bias = np.full(len(labels), -scale * self.traits["even_cosine"], np.float32)
        return Head(np.ascontiguousarray(scale * labels.T), bias)

    def embed(self, texts: Sequence[str], bar: tqdm | None = None) -> Features:
        return self.features(texts, bar)

    def values(self, texts: Sequence[Ids], bar: tqdm | None = None) -> np.ndarray:
        read = functools.partial(self._unit_vectors, self.traits["text_opening"])
        return self.remembered(read, texts, b"text", "texts" if bar is None else bar)

    def label_vectors(self, labels: Sequence[Ids]) -> np.ndarray:
        read = functools.partial(self._unit_vectors, self.traits["label_opening"])
        return self.remembered(read, labels, b"label", "labels")

    def graph_values(self, texts: Tensor) -> Tensor:
        return self._graph_vectors(self.network.embed_texts, texts)

    def graph_logits(self, texts: Tensor, labels: Tensor) -> Callable[[Tensor, Tensor], Tensor]:
        text_vectors = self.graph_values(texts)
        label_vectors = self._graph_vectors(self.network.embed_labels, labels)
        return lambda rows, places: self.network.compare(
            tf.gather(text_vectors, rows), tf.gather(label_vectors, places)
        )

    def _unit_vectors(self, opening: Ids, rows: Sequence[Ids]) -> np.ndarray:
        means = mean_over_windows(
            self.runtime,
            lambda ids, _: (np.full((len(ids), len(opening)), opening, np.int32), ids),
            rows,
            outputs=self.traits["hidden_dim"],
            cost=lambda tokens: tokens + len(opening) + 1,
        )
        return means / np.maximum(np.linalg.norm(means, axis=1, keepdims=True), 1e-6)

    def _graph_vectors(self, embed: Callable[[Tensor], Tensor], rows: Tensor) -> Tensor:
        from natcat_tf.text import graph_windows

        means = graph_windows.mean_over_windows(
            lambda ids, _: embed(ids), rows, outputs=self.width, cost=lambda tokens: tokens + 4
        )
        return tf.math.l2_normalize(means, axis=1)

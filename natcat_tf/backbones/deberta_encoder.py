"""Runs a KerasHub `DebertaV3Backbone` (He et al., 2021).

A score of attention is the sum of three products: the two tokens' query and key, the query with a
key for their distance, and the key with a query for their distance. KerasHub's own layer projects
every distance again for each text, and has no converter for Hugging Face's files.
"""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

import keras
import numpy as np
import safetensors
from keras import ops

from natcat_tf.backbones.block import Block, KeysAndValues, Norm, find_weight, gelu
from natcat_tf.backbones.encoder import Encoder
from natcat_tf.text.arrays import Tensor

CHECKPOINT_NAMES = {
    "query": "attention.self.query_proj",
    "key": "attention.self.key_proj",
    "value": "attention.self.value_proj",
    "attention_output": "attention.output.dense",
    "intermediate": "intermediate.dense",
    "output": "output.dense",
}


def distance_rows(buckets: int, farthest: int) -> np.ndarray:
    """The embedding's row for each distance from `-farthest` to `farthest`.

    Near distances have a row each. Far ones share rows, on a logarithmic scale.
    """
    distances, near = np.arange(-farthest, farthest + 1), buckets // 2
    sizes = np.abs(distances)
    far = np.log(np.maximum(sizes, near) / near) / math.log((farthest - 1) / near)
    signed = np.sign(distances) * np.where(sizes <= near, sizes, np.ceil(far * (near - 1)) + near)
    return np.clip(signed + buckets, 0, 2 * buckets - 1).astype(np.int32)


def _by_token(scores: Tensor) -> Tensor:
    """From [batch, heads, n, 2n] to [batch, heads, n, n], where row i starts at column n - 1 - i.

    Reading the same memory in rows that are one shorter does that without a gather.
    """
    batch, heads, tokens, _ = ops.shape(scores)
    flat = ops.reshape(scores, (-1, 2 * tokens * tokens))[:, tokens - 1 : -1]
    return ops.reshape(flat, (batch, heads, tokens, 2 * tokens - 1))[:, :, :, :tokens]


class DisentangledBlock(Block):
    """Its encoder gives it `distance_embeddings`."""

    distance_embeddings: Callable[[], Tensor]

    def __init__(self, layer: keras.Layer) -> None:
        super().__init__(layer)
        self.farthest = layer.max_position_embeddings
        self.rows = distance_rows(layer.bucket_size, self.farthest)
        self.tables: dict[str, np.ndarray] = {}  # The distances' queries and keys, once frozen.

    def freeze(self) -> None:
        embeddings = self.distance_embeddings()
        self.tables = {
            name: ops.convert_to_numpy(self.dense[name](embeddings)) for name in ("query", "key")
        }

    def scores(self, queries: Tensor, keys: Tensor) -> Tensor:
        tokens = ops.shape(queries)[2]
        distances = ops.arange(2 * tokens) - (tokens - 1)
        from_queries = _by_token(ops.matmul(queries, self._at("key", -distances, keys.dtype)))
        from_keys = _by_token(ops.matmul(keys, self._at("query", distances, keys.dtype)))
        from_both = ops.matmul(queries, ops.transpose(keys, (0, 1, 3, 2)))
        total = from_both + from_queries + ops.transpose(from_keys, (0, 1, 3, 2))
        return total * (3 * self.head_dim) ** -0.5

    def _at(self, name: str, distances: Tensor, dtype: Any) -> Tensor:
        """The query or key of each distance, as [1, heads, head_dim, distances]."""
        places = ops.minimum(ops.maximum(distances + self.farthest, 0), 2 * self.farthest)
        rows = ops.take(self.rows, places, axis=0)
        if self.tables:
            found = ops.cast(ops.take(self.tables[name], rows, axis=0), dtype)
        else:
            embeddings = ops.take(self.distance_embeddings(), rows, axis=0)
            found = self.dense[name](ops.cast(embeddings, dtype))
        split = ops.reshape(found, (1, -1, self.num_heads, self.head_dim))
        return ops.transpose(split, (0, 2, 3, 1))


class DebertaEncoder(Encoder):
    block_type = DisentangledBlock
    pool_activation = staticmethod(gelu)

    def __init__(self, backbone: keras.Model, *, dtype: str = "float32") -> None:
        super().__init__(backbone, dtype=dtype)
        layer = backbone.relative_embeddings
        table = layer.rel_embeddings
        self.distance_norm = norm = Norm(layer, layer.layer_norm.name, layer.layer_norm_epsilon)
        for block in self.blocks:
            cast(DisentangledBlock, block).distance_embeddings = lambda: norm(table)

    def call(
        self,
        token_ids: Tensor,
        positions: Tensor = None,
        segments: Tensor = None,
        attention_mask: Tensor = None,
        memory: list[KeysAndValues] | None = None,
        seed: Tensor = None,
    ) -> tuple[Tensor, list[KeysAndValues]]:
        if positions is not None or memory:
            raise ValueError(
                'Expected the layout "pair" or "entailment" on DeBERTa, which takes no positions '
                'of our choosing. Received: "one_pass"'
            )
        return super().call(token_ids, attention_mask=attention_mask, seed=seed)

    def _embed(self, token_ids: Tensor, positions: Tensor, segments: Tensor) -> Tensor:
        assert self.embeddings_norm
        return self.embeddings_norm(self.backbone.token_embedding(ops.maximum(token_ids, 0)))

    def freeze(self) -> None:
        for block in self.blocks:
            cast(DisentangledBlock, block).freeze()

    def read_checkpoint(self, path: Path) -> None:
        """Takes the weights of a Hugging Face model, with or without a head."""
        norms: dict[str, Any] = {
            "embeddings.LayerNorm": self.embeddings_norm,
            "encoder.LayerNorm": self.distance_norm,
        }
        weights = {
            "embeddings.word_embeddings.weight": self.backbone.token_embedding.embeddings,
            "encoder.rel_embeddings.weight": find_weight(self.backbone, "/rel_embedding"),
        }
        kernels = {}
        for index, block in enumerate(self.blocks):
            layer = f"encoder.layer.{index}"
            norms[f"{layer}.attention.output.LayerNorm"] = block.attention_norm
            norms[f"{layer}.output.LayerNorm"] = block.output_norm
            for name, dense in block.dense.items():
                kernels[f"{layer}.{CHECKPOINT_NAMES[name]}.weight"] = dense.kernel
                weights[f"{layer}.{CHECKPOINT_NAMES[name]}.bias"] = dense.bias
        for name, norm in norms.items():
            weights |= {f"{name}.weight": norm.gamma, f"{name}.bias": norm.beta}
        with safetensors.safe_open(path, framework="np") as arrays:
            prefix = "deberta." * ("deberta.encoder.rel_embeddings.weight" in set(arrays.keys()))
            for name, weight in (weights | kernels).items():
                value = arrays.get_tensor(prefix + name).astype("float32")
                weight.assign((value.T if name in kernels else value).reshape(weight.shape))

"""Runs a KerasHub backbone of BERT's design with our own positions, masks and LoRA."""

import itertools
from collections.abc import Mapping

import keras
import numpy as np
from keras import ops

from natcat_tf.backbones.block import Block, Dropout, KeysAndValues, Norm, Projection, find_weight
from natcat_tf.system.lazy import tf
from natcat_tf.text.arrays import Tensor
from natcat_tf.text.padding import is_token

# Low enough that softmax gives exactly zero, yet finite in float16.
MASKED = -3e4


class Encoder(keras.Layer):
    """Token ids to token states.

    Args:
        backbone: a `keras_hub.models.BertBackbone` or `RobertaBackbone`, which holds the weights.
        dtype: a Keras dtype policy, such as `"mixed_float16"`.
    """

    block_type = Block
    pool_activation = staticmethod(ops.tanh)  # In the head of its family's sequence classifiers.

    def __init__(self, backbone: keras.Model, *, dtype: str = "float32") -> None:
        # Keras's own casting would round the embeddings and layer norms too.
        super().__init__(dtype="float32", autocast=False)
        self.block_dtype = keras.DTypePolicy(dtype).compute_dtype
        self.backbone = backbone
        self.blocks = tuple(self.block_type(layer) for layer in backbone.transformer_layers)
        norm = getattr(backbone, "embeddings_layer_norm", None)
        self.embeddings_norm = norm and Norm(norm, norm.name, norm.epsilon)
        self.hidden_dim = backbone.hidden_dim
        self.dropout_rate = 0.0
        self.adapters: dict[str, keras.Variable] = {}

    def call(
        self,
        token_ids: Tensor,
        positions: Tensor = None,
        segments: Tensor = None,
        attention_mask: Tensor = None,
        memory: list[KeysAndValues] | None = None,
        seed: Tensor = None,
    ) -> tuple[Tensor, list[KeysAndValues]]:
        """Gives float32 states [batch, tokens, hidden] and each layer's keys and values.

        `attention_mask` is [batch, tokens or 1, keys], where the keys are those of `memory`, then
        the tokens' own. Dropout is on when there is a `seed`.
        """
        if positions is None:
            positions = ops.expand_dims(ops.arange(ops.shape(token_ids)[1]), 0)
        if attention_mask is None:
            attention_mask = ops.expand_dims(is_token(token_ids), 1)
        dropout = self._dropout(seed)
        x = self._embed(
            token_ids, positions, ops.zeros((1, 1), "int32") if segments is None else segments
        )
        x = dropout(ops.cast(x, self.block_dtype))
        bias = ops.expand_dims(ops.cast(ops.where(attention_mask, 0.0, MASKED), x.dtype), 1)
        attended = []
        for index, block in enumerate(self.blocks):
            x, keys_and_values = block(x, bias, memory[index] if memory else None, dropout)
            attended.append(keys_and_values)
        return ops.cast(x, "float32"), attended

    def _embed(self, token_ids: Tensor, positions: Tensor, segments: Tensor) -> Tensor:
        position_table = find_weight(self.backbone, "position_embedding/embeddings")
        x = self.backbone.token_embedding(ops.maximum(token_ids, 0))
        x += ops.take(position_table, positions, axis=0)
        if hasattr(self.backbone, "segment_embedding"):
            x += self.backbone.segment_embedding(segments)
        return self.embeddings_norm(x) if self.embeddings_norm else x

    def _dropout(self, seed: Tensor) -> Dropout:
        if seed is None or not self.dropout_rate:
            return lambda x: x
        sites = itertools.count()

        def dropout(x: Tensor) -> Tensor:
            own = seed + ops.array([0, next(sites)], "int32")
            if keras.backend.backend() != "tensorflow":
                return keras.random.dropout(x, self.dropout_rate, seed=ops.cast(own, "uint32"))
            # There Keras takes no tensor as a seed, and a resumed run would have to restore state.
            return tf.nn.experimental.stateless_dropout(x, self.dropout_rate, seed=own)

        return dropout

    def freeze(self) -> None:
        """Computes once what follows from the weights alone. They must not change afterwards."""

    def dense_layers(self) -> dict[str, Projection]:
        """By names such as `"0.query"`."""
        return {
            f"{index}.{name}": dense
            for index, block in enumerate(self.blocks)
            for name, dense in block.dense.items()
        }

    def add_lora(self, rank: int, *, seed: int, top_layers: int | None = None) -> None:
        """Freezes the backbone, and adds a low-rank term to each dense layer of its top blocks."""
        self.backbone.trainable = False
        random = np.random.default_rng(seed)
        for index, block in list(enumerate(self.blocks))[-(top_layers or 0) :]:
            for name, dense in block.dense.items():
                down = random.normal(0, dense.input_dim**-0.5, (dense.input_dim, rank))
                dense.lora = (
                    self._add_adapter(f"{index}.{name}.down", down),
                    self._add_adapter(f"{index}.{name}.up", np.zeros((rank, dense.units))),
                )

    def _add_adapter(self, name: str, value: np.ndarray) -> keras.Variable:
        initializer = keras.initializers.Constant(value.astype("float32"))
        self.adapters[name] = self.add_weight(value.shape, initializer, name=name)
        return self.adapters[name]

    def trained_weights(self) -> dict[str, np.ndarray]:
        """What training changed: the adapters, or else the whole backbone."""
        if self.adapters:
            return {f"lora.{name}": weight.numpy() for name, weight in self.adapters.items()}
        return {f"backbone.{weight.path}": weight.numpy() for weight in self.backbone.weights}

    def apply_trained_weights(self, weights: Mapping[str, np.ndarray]) -> None:
        """Takes `trained_weights()`. Adapters are merged, so that they cost nothing to run."""
        by_path = {weight.path: weight for weight in self.backbone.weights}
        for name, value in sorted(weights.items()):  # Whole weights first, then adapters.
            if name.startswith("backbone."):
                by_path[name.removeprefix("backbone.")].assign(value)
            elif name.startswith("lora.") and name.endswith(".down"):
                _, index, dense, _ = name.split(".")
                kernel = self.blocks[int(index)].dense[dense].kernel
                change = value.astype("float32") @ weights[f"lora.{index}.{dense}.up"]
                kernel.assign_add(change.reshape(kernel.shape))

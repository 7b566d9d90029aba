"""One BERT block, as a function of a KerasHub `TransformerEncoder`'s weights.

KerasHub's own `call` cannot attend to stored keys and values, pays for a whole kernel's gradient
under LoRA, and approximates BERT's GELU.
"""

import math
from collections.abc import Callable

import keras
from keras import ops

from natcat_tf.text.arrays import Tensor

type KeysAndValues = tuple[Tensor, Tensor]
type Dropout = Callable[[Tensor], Tensor]

DENSE_PATHS = {
    "query": "query",
    "key": "key",
    "value": "value",
    "attention_output": "attention_output",
    "intermediate": "feedforward_intermediate_dense",
    "output": "feedforward_output_dense",
}


def find_weight(layer: keras.Layer, path_end: str) -> keras.Variable:
    (weight,) = (weight for weight in layer.weights if weight.path.endswith(path_end))
    return weight


def gelu(x: Tensor) -> Tensor:
    """The exact form, spelt so that LiteRT fuses it. TensorFlow's own uses the slow erfc."""
    return x * 0.5 * (ops.erf(x * 2**-0.5) + 1.0)


class Projection:
    """A dense layer of the backbone as a plain matrix product, with an optional LoRA term."""

    def __init__(self, layer: keras.Layer, path: str) -> None:
        self.kernel = find_weight(layer, f"{path}/kernel")
        self.bias = find_weight(layer, f"{path}/bias")
        self.units = math.prod(self.bias.shape)
        self.input_dim = math.prod(self.kernel.shape) // self.units
        self.lora: tuple[keras.Variable, keras.Variable] | None = None

    def __call__(self, x: Tensor) -> Tensor:
        kernel = ops.reshape(ops.cast(self.kernel, x.dtype), (self.input_dim, self.units))
        y = ops.add(ops.matmul(x, kernel), ops.reshape(ops.cast(self.bias, x.dtype), (self.units,)))
        if self.lora:
            down, up = (ops.cast(factor, x.dtype) for factor in self.lora)
            y += ops.matmul(ops.matmul(x, down), up)
        return y


class Norm:
    def __init__(self, layer: keras.Layer, path: str, epsilon: float) -> None:
        self.gamma = find_weight(layer, f"{path}/gamma")
        self.beta = find_weight(layer, f"{path}/beta")
        self.epsilon = epsilon

    def __call__(self, x: Tensor) -> Tensor:
        wide, gamma, beta = (ops.cast(tensor, "float32") for tensor in (x, self.gamma, self.beta))
        return ops.cast(ops.layer_normalization(wide, gamma, beta, epsilon=self.epsilon), x.dtype)


class Block:
    def __init__(self, layer: keras.Layer) -> None:
        self.num_heads = layer.num_heads
        self.dense = {name: Projection(layer, path) for name, path in DENSE_PATHS.items()}
        self.head_dim = self.dense["query"].units // self.num_heads
        self.attention_norm = Norm(layer, "self_attention_layer_norm", layer.layer_norm_epsilon)
        self.output_norm = Norm(layer, "feedforward_layer_norm", layer.layer_norm_epsilon)

    def __call__(
        self, x: Tensor, attention_bias: Tensor, memory: KeysAndValues | None, dropout: Dropout
    ) -> tuple[Tensor, KeysAndValues]:
        """Gives new states for `x` [batch, tokens, hidden], and the keys and values attended to."""
        batch, tokens, hidden = ops.shape(x)
        # TensorFlow fuses a bias and GELU only into a product of two matrices.
        x = ops.reshape(x, (-1, hidden))
        attended, keys_and_values = self.attend(x, batch, tokens, attention_bias, memory, dropout)
        x = self.attention_norm(x + dropout(attended))
        inner = gelu(self.dense["intermediate"](x))
        x = self.output_norm(x + dropout(self.dense["output"](inner)))
        return ops.reshape(x, (batch, tokens, hidden)), keys_and_values

    def attend(
        self,
        x: Tensor,
        batch: Tensor,
        tokens: Tensor,
        attention_bias: Tensor,
        memory: KeysAndValues | None,
        dropout: Dropout,
    ) -> tuple[Tensor, KeysAndValues]:
        """Self-attention on `x` [batch * tokens, hidden], through its output projection."""
        hidden, head_dim = x.shape[-1], self.head_dim

        def heads(name: str) -> Tensor:
            split = ops.reshape(self.dense[name](x), (batch, tokens, self.num_heads, head_dim))
            return ops.transpose(split, (0, 2, 1, 3))

        queries, keys, values = heads("query"), heads("key"), heads("value")
        if memory:
            keys = ops.concatenate([memory[0], keys], axis=2)
            values = ops.concatenate([memory[1], values], axis=2)
        attention = ops.softmax(self.scores(queries, keys) + attention_bias)
        context = ops.transpose(ops.matmul(dropout(attention), values), (0, 2, 1, 3))
        return self.dense["attention_output"](ops.reshape(context, (-1, hidden))), (keys, values)

    def scores(self, queries: Tensor, keys: Tensor) -> Tensor:
        """[batch, heads, queries, keys], for the softmax."""
        return ops.matmul(queries, ops.transpose(keys, (0, 1, 3, 2))) * self.head_dim**-0.5

"""The encoder layer of PWSD's formulas 5, 6 and 8, for one query a text."""

import keras
import numpy as np
from keras import ops

from natcat_tf.backbones.block import gelu
from natcat_tf.text.arrays import Tensor

EPSILON = 1e-12
INITIAL_SPREAD = 0.02  # BERT's.
# Below any score: a query that sums 511 token states can give large ones.
MASKED = -1e30


class SenseAttention(keras.Layer):
    """Multi-head attention, then a feed-forward network, each with a residual and a layer norm.

    As in the formulas, the attention has no biases and its heads are joined with no projection.
    """

    def __init__(self, hidden: int, heads: int, inner: int) -> None:
        super().__init__(dtype="float32")
        self.hidden, self.heads = hidden, heads
        shapes = {
            **dict.fromkeys(("query", "key", "value"), (hidden, hidden)),
            "inner": (hidden, inner),
            "inner_bias": (inner,),
            "outer": (inner, hidden),
            **dict.fromkeys(("outer_bias", "gain_1", "shift_1", "gain_2", "shift_2"), (hidden,)),
        }
        self.parts = {
            name: self.add_weight(shape, "ones" if name.startswith("gain") else "zeros", name=name)
            for name, shape in shapes.items()
        }
        self.built = True

    def randomise(self, random: np.random.Generator) -> None:
        for name in ("query", "key", "value", "inner", "outer"):
            self.parts[name].assign(random.normal(0, INITIAL_SPREAD, self.parts[name].shape))

    def call(self, query: Tensor, items: Tensor, present: Tensor) -> tuple[Tensor, Tensor]:
        """New vectors for `query` [texts, hidden], and the heads' mean attention [texts, items].

        `items` is [texts, items, hidden]. A text with none `present` attends to nothing.
        """
        parts, size = self.parts, self.hidden // self.heads

        def by_head(x: Tensor, name: str, count: Tensor) -> Tensor:
            projected = ops.matmul(ops.reshape(x, (-1, self.hidden)), parts[name])
            return ops.reshape(projected, (-1, count, self.heads, size))

        count, present = ops.shape(items)[1], ops.expand_dims(present, 2)
        scores = ops.sum(by_head(query, "query", 1) * by_head(items, "key", count), axis=-1)
        scores = ops.transpose(ops.where(present, scores * size**-0.5, MASKED), (0, 2, 1))
        attention = ops.where(present, ops.transpose(ops.softmax(scores), (0, 2, 1)), 0.0)
        attended = ops.sum(ops.expand_dims(attention, 3) * by_head(items, "value", count), axis=1)

        x = self._norm(query + ops.reshape(attended, (-1, self.hidden)), 1)
        inner = gelu(ops.matmul(x, parts["inner"]) + parts["inner_bias"])
        x = self._norm(x + ops.matmul(inner, parts["outer"]) + parts["outer_bias"], 2)
        return x, ops.mean(attention, axis=-1)

    def _norm(self, x: Tensor, number: int) -> Tensor:
        gain, shift = self.parts[f"gain_{number}"], self.parts[f"shift_{number}"]
        return ops.layer_normalization(x, gain, shift, epsilon=EPSILON)

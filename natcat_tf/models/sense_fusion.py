"""The supervised model that attends over WordNet's glosses (PWSD §2.3)."""

import numpy as np
from keras import ops

from natcat_tf.text.arrays import Tensor
from natcat_tf.backbones.encoder import Encoder
from natcat_tf.models.network import Network
from natcat_tf.text.padding import is_token
from natcat_tf.text.padding import join
from natcat_tf.models.sense_attention import SenseAttention
from natcat_tf.text.tokenizer import Tokenizer


class SenseFusion(Network):
    """Maps a text and its glosses' vectors to one vector, which a linear head classifies.

    Args:
        fuses: without it, the vector is the text's [CLS] state: the paper's baseline.
        max_tokens: where a text is cut, counting the two special tokens.
        feed_forward: the width of the feed-forward networks, in hidden sizes.
    """

    def __init__(
        self,
        encoder: Encoder,
        tokenizer: Tokenizer,
        *,
        fuses: bool = True,
        max_tokens: int = 256,
        feed_forward: int = 1,
    ) -> None:
        super().__init__(encoder, tokenizer)
        self.fuses, self.text_tokens = fuses, max_tokens - 2
        hidden, heads = encoder.hidden_dim, encoder.blocks[0].num_heads
        names = ("senses", "fusion") if fuses else ()
        self.stages = {name: SenseAttention(hidden, heads, feed_forward * hidden) for name in names}
        for name, stage in self.stages.items():
            self.head.update({f"{name}.{part}": weight for part, weight in stage.parts.items()})

    def prepare_to_train(self, labels: int, seed: int) -> None:
        """Draws the new layers' weights, and adds the head that `logits` uses."""
        random = np.random.default_rng(seed)
        for stage in self.stages.values():
            stage.randomise(random)
        self.label_weights = self.add_weight((self.encoder.hidden_dim, labels), "zeros")
        self.label_bias = self.add_weight((labels,), "zeros")

    def logits(self, vectors: Tensor) -> Tensor:
        return ops.matmul(vectors, self.label_weights) + self.label_bias

    def call(
        self, text_ids: Tensor, glosses: Tensor, present: Tensor, seed: Tensor = None
    ) -> tuple[Tensor, Tensor]:
        """Vectors [texts, hidden], and the attention [texts, senses] that each sense got.

        `glosses` is [texts, senses, hidden], with padding wherever `present` is false.
        """
        first, others = self.read(text_ids[:, : self.text_tokens], seed)
        if not self.fuses:
            return first, ops.zeros_like(present, "float32")
        senses, attention = self.stages["senses"](others, glosses, present)
        both = ops.stack([first, senses], axis=1)  # Formula 9.
        # The head reads the text's place, so the other place's query is never needed.
        fused, _ = self.stages["fusion"](first, both, ops.ones_like(both[:, :, 0], "bool"))
        return fused, attention

    def read(self, ids: Tensor, seed: Tensor = None) -> tuple[Tensor, Tensor]:
        """The [CLS] state (formulas 2 and 4), and the sum of the other states (formula 7)."""
        ids = join([self.tokenizer.start_id], ids, [self.tokenizer.end_id])
        states, _ = self.encoder(ids, seed=seed)
        others = ops.where(is_token(ids)[:, 1:, None], states[:, 1:], 0.0)
        return states[:, 0], ops.sum(others, axis=1)

    def trained_weights(self) -> dict[str, np.ndarray]:
        """The fusion layers outweigh the adapters, so they are kept in half precision."""
        return {
            name: array.astype(np.float16) if name.startswith("head.") else array
            for name, array in super().trained_weights().items()
        }

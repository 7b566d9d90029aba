"""The model that embeds texts and labels apart."""

import keras
from keras import ops

from natcat_tf.text.arrays import Tensor
from natcat_tf.backbones.encoder import Encoder
from natcat_tf.models.network import Network
from natcat_tf.text.padding import is_token
from natcat_tf.text.padding import join
from natcat_tf.text.tokenizer import Tokenizer
from natcat_tf.models.traits import Traits


class DualEncoder(Network):
    """A logit is the scaled cosine of a text's and a label's mean token state, plus a bias.

    Args:
        text_prompt, label_prompt: words that the backbone expects first, such as `"query:"`.
        scale: what the cosine is multiplied by.
    """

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
        return Traits(
            layout="dual",
            hidden_dim=self.encoder.hidden_dim,
            text_opening=self.text_opening,
            label_opening=self.label_opening,
            scale=self.scale,
            even_cosine=float(self.head["even_cosine"]),
        )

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

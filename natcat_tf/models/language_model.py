"""GPT-2 as a baseline: the probability of a statement about a text."""

from typing import TYPE_CHECKING, Literal

from natcat_tf.models.engine import Engine
from natcat_tf.models.kind import Kind, Parts
from natcat_tf.models.network import Network
from natcat_tf.system.lazy import ops
from natcat_tf.text.arrays import Tensor
from natcat_tf.text.padding import is_token
from natcat_tf.text.tokenizer import Tokenizer

if TYPE_CHECKING:
    from natcat_tf.backbones.encoder import Encoder


class LanguageModelConfig(Kind, frozen=True, tag="language_model"):
    classifies = False
    decodes = True

    form: Literal["about", "candidates"] = "about"

    def network(self, encoder: Encoder, tokenizer: Tokenizer) -> LanguageModel:
        return LanguageModel(encoder, tokenizer)

    def engine(self, parts: Parts) -> Engine:
        raise ValueError(
            "Expected a classifier. Received a GPT-2 baseline, which `natcat evaluate` and "
            "`baselines.load` open."
        )


class LanguageModel(Network):
    def __init__(self, decoder: Encoder, tokenizer: Tokenizer) -> None:
        from natcat_tf.backbones.block import Norm

        super().__init__(decoder, tokenizer)
        self.end_id = tokenizer.end_id
        self.max_positions = decoder.backbone.max_sequence_length
        last = decoder.backbone.layer_norm
        self.norm = Norm(last, last.name, last.epsilon)

    def call(self, rows: Tensor, seed: Tensor = None) -> Tensor:
        """The log probability of each target, or 0, for padded `rows` that `prompts.tree` made."""
        ids, targets, positions, branches = ops.unstack(rows, 4, axis=2)
        keys, queries = branches[:, None], branches[:, :, None]
        related = ops.logical_or(ops.equal(keys, 0), ops.equal(keys, queries))
        earlier = positions[:, None] <= positions[:, :, None]
        states, _ = self.encoder(
            ids,
            positions=ops.maximum(positions, 0),
            attention_mask=ops.logical_and(related, earlier),
            seed=seed,
        )
        # The vocabulary costs half as much as all the blocks, so only targets pay for it.
        targets = ops.reshape(targets, (-1,))
        wanted = ops.nonzero(is_token(targets))[0]
        states = ops.take(ops.reshape(states, (-1, self.encoder.hidden_dim)), wanted, axis=0)
        states, vocabulary = self.norm(states), self.encoder.backbone.token_embedding.embeddings
        logits = ops.einsum("th,vh->tv", states, vocabulary)
        chosen = ops.sum(states * ops.take(vocabulary, ops.take(targets, wanted), axis=0), axis=1)
        values = chosen - ops.logsumexp(logits, axis=1)  # A third of cross-entropy's time.
        spread = ops.scatter(wanted[:, None], values, ops.shape(targets))
        return ops.reshape(spread, ops.shape(ids))

"""GPT-2 on a KerasHub backbone, with the encoders' attention, LoRA and dropout."""

from pathlib import Path
from typing import Annotated, Literal

import keras_hub
import msgspec
from keras import ops

from natcat_tf.backbones.block import Block
from natcat_tf.backbones.block import Dropout
from natcat_tf.backbones.block import KeysAndValues
from natcat_tf.backbones.block import Norm
from natcat_tf.text.arrays import Tensor
from natcat_tf.backbones.encoder import Encoder
from natcat_tf.models.network import Network
from natcat_tf.text.padding import is_token
from natcat_tf.text.tokenizer import Tokenizer
from natcat_tf.storage.backbones import ARRAYS
from natcat_tf.storage.backbones import CONFIG
from natcat_tf.storage.backbones import TOKENIZER
from natcat_tf.storage.backbones import Size


class DecoderBlock(Block):
    """Normalizes first. The residual stream is too wide for 16 bits, so it stays in float32."""

    def __call__(
        self, x: Tensor, attention_bias: Tensor, memory: KeysAndValues | None, dropout: Dropout
    ) -> tuple[Tensor, KeysAndValues]:
        batch, tokens, hidden = ops.shape(x)
        x = ops.reshape(ops.cast(x, "float32"), (-1, hidden))
        normal = ops.cast(self.attention_norm(x), attention_bias.dtype)
        attended, memory = self.attend(normal, batch, tokens, attention_bias, memory, dropout)
        x += ops.cast(dropout(attended), "float32")
        normal = ops.cast(self.output_norm(x), attention_bias.dtype)
        inner = ops.gelu(self.dense["intermediate"](normal), approximate=True)
        x += ops.cast(dropout(self.dense["output"](inner)), "float32")
        return ops.reshape(x, (batch, tokens, hidden)), memory


class Decoder(Encoder):
    block_type = DecoderBlock


class LanguageModel(Network):
    def __init__(self, decoder: Decoder, tokenizer: Tokenizer, end_id: int) -> None:
        super().__init__(decoder, tokenizer)
        self.end_id = end_id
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


class _Architecture(msgspec.Struct, kw_only=True):
    model_type: Literal["gpt2"]
    vocab_size: Size
    n_positions: Size
    n_embd: Size
    n_layer: Annotated[int, msgspec.Meta(gt=0, le=256)]
    eos_token_id: int
    activation_function: Literal["gelu_new"] = "gelu_new"
    registered_name: msgspec.UnsetType | None = msgspec.UNSET  # KerasHub would import it.


def build_language_model(folder: Path, *, dtype: str = "float32") -> LanguageModel:
    """From the files of a Hugging Face GPT-2."""
    expected = f"Expected a standard Hugging Face GPT-2, all in {ARRAYS}. Received {folder}"
    try:
        sizes = msgspec.json.decode((folder / CONFIG).read_bytes(), type=_Architecture)
    except msgspec.DecodeError as error:
        raise ValueError(f"{expected}: {error}") from error
    rows = sizes.vocab_size + sizes.n_positions + 12 * sizes.n_layer * sizes.n_embd
    too_small = rows * sizes.n_embd > (folder / ARRAYS).stat().st_size
    if too_small or sizes.registered_name is None or (folder / f"{ARRAYS}.index.json").exists():
        raise ValueError(f"{expected}, whose files do not agree.")
    backbone = keras_hub.models.Backbone.from_preset(str(folder.resolve()), dtype="float32")
    tokenizer = Tokenizer((folder / TOKENIZER).read_text(encoding="utf-8"))
    return LanguageModel(Decoder(backbone, dtype=dtype), tokenizer, sizes.eos_token_id)

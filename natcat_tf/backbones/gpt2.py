"""GPT-2."""

from pathlib import Path
from typing import TYPE_CHECKING, Literal

from natcat_tf.backbones.family import Family, Layers, Size, keras_hub_backbone
from natcat_tf.text.tokenizer import SpecialTokens, Tokenizer

if TYPE_CHECKING:
    from natcat_tf.backbones.encoder import Encoder


class Gpt2(Family, kw_only=True, tag="gpt2"):
    title = "GPT-2"
    special_tokens = SpecialTokens()
    decodes = True

    vocab_size: Size
    n_positions: Size
    n_embd: Size
    n_layer: Layers
    eos_token_id: int
    activation_function: Literal["gelu_new"] = "gelu_new"

    @property
    def weight_count(self) -> int:
        return (self.vocab_size + self.n_positions + 12 * self.n_layer * self.n_embd) * self.n_embd

    def encoder(self, folder: Path, dtype: str) -> Encoder:
        from natcat_tf.backbones.decoder import Decoder

        return Decoder(keras_hub_backbone(folder), dtype=dtype)

    def tokenizer(self, folder: Path) -> Tokenizer:
        tokenizer = super().tokenizer(folder)
        tokenizer.end_id = self.eos_token_id
        return tokenizer

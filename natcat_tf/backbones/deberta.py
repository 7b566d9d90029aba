"""DeBERTa-v3, whose attention sees how far apart two tokens are."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, ClassVar, Literal

import msgspec

from natcat_tf.backbones.family import ARRAYS, TOKENIZER, Family, Layers, Size
from natcat_tf.system.lazy import keras_hub
from natcat_tf.text.sentence_pieces import SentencePieces
from natcat_tf.text.tokenizer import SpecialTokens

if TYPE_CHECKING:
    from natcat_tf.backbones.encoder import Encoder


class Deberta(Family, kw_only=True, tag="deberta-v2"):  # Version 3 kept the name of version 2.
    title = "DeBERTa-v3"
    special_tokens = SpecialTokens("[CLS]", "[SEP]", between=("[SEP]",), unknown="[UNK]")
    classifier_layers = ("pooler.dense", "classifier")
    epsilon: ClassVar[float] = 1e-7  # KerasHub's, whatever config.json says.

    vocab_size: Size
    hidden_size: Size
    intermediate_size: Size
    num_attention_heads: Size
    num_hidden_layers: Layers
    position_buckets: Annotated[int, msgspec.Meta(ge=2, le=512)]
    # Those without a default must be given, since transformers' own default is another network.
    norm_rel_ebd: Literal["layer_norm"]
    pos_att_type: Literal["p2c|c2p", "c2p|p2c"] | frozenset[Literal["p2c", "c2p"]]
    relative_attention: bool
    share_att_key: bool
    position_biased_input: bool
    max_position_embeddings: Literal[512] = 512
    max_relative_positions: Literal[-1, 512] = -1
    hidden_act: Literal["gelu"] = "gelu"
    pooler_hidden_act: Literal["gelu"] = "gelu"
    type_vocab_size: Literal[0] = 0
    conv_kernel_size: Literal[0] = 0
    layer_norm_eps: float = 1e-7
    label2id: dict[str, int] = {}

    def __post_init__(self) -> None:
        super().__post_init__()
        standard = {
            "relative_attention": self.relative_attention,
            "share_att_key": self.share_att_key,
            "position_biased_input": not self.position_biased_input,
            "pos_att_type": len(self.pos_att_type) > 1,
            "layer_norm_eps": self.layer_norm_eps == self.epsilon,
        }
        if odd := [f"{name} {getattr(self, name)}" for name, fits in standard.items() if not fits]:
            raise ValueError(f"it has {' and '.join(odd)}")

    @property
    def weight_count(self) -> int:
        block = 4 * self.hidden_size + 2 * self.intermediate_size
        return (self.vocab_size + self.num_hidden_layers * block) * self.hidden_size

    @property
    def entailment_class(self) -> int | None:
        return {name.lower(): number for name, number in self.label2id.items()}.get("entailment")

    def encoder(self, folder: Path, dtype: str) -> Encoder:
        from natcat_tf.backbones.deberta_encoder import DebertaEncoder

        backbone = keras_hub.models.DebertaV3Backbone(
            vocabulary_size=self.vocab_size,
            num_layers=self.num_hidden_layers,
            num_heads=self.num_attention_heads,
            hidden_dim=self.hidden_size,
            intermediate_dim=self.intermediate_size,
            max_sequence_length=self.max_position_embeddings,
            bucket_size=self.position_buckets,
            dtype="float32",
        )
        encoder = DebertaEncoder(backbone, dtype=dtype)
        encoder.read_checkpoint(folder / ARRAYS)
        return encoder

    def tokenizer(self, folder: Path) -> SentencePieces:
        return SentencePieces((folder / TOKENIZER).read_bytes(), self.special_tokens)

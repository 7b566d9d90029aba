"""BERT, and the models that share its layout, such as E5."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, ClassVar, Literal

import msgspec

from natcat_tf.backbones.family import Family, Layers, Size, keras_hub_backbone
from natcat_tf.text.tokenizer import SpecialTokens

if TYPE_CHECKING:
    from natcat_tf.backbones.encoder import Encoder


class Bert(Family, kw_only=True, tag="bert"):
    title = "BERT"
    special_tokens = SpecialTokens("[CLS]", "[SEP]", between=("[SEP]",), unknown="[UNK]")
    classifier_layers = ("bert.pooler.dense", "classifier")
    epsilon: ClassVar[float | None] = 1e-12  # KerasHub's, unless `encoder` sets config.json's.

    vocab_size: Size
    hidden_size: Size
    intermediate_size: Size
    num_attention_heads: Size
    num_hidden_layers: Layers
    max_position_embeddings: Annotated[int, msgspec.Meta(ge=512)]
    hidden_act: Literal["gelu"] = "gelu"
    position_embedding_type: Literal["absolute"] = "absolute"
    is_decoder: bool = False
    layer_norm_eps: float = 1e-12

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.is_decoder or self.epsilon not in (None, self.layer_norm_eps):
            raise ValueError(
                f"it has is_decoder {self.is_decoder} and layer_norm_eps {self.layer_norm_eps}"
            )

    @property
    def weight_count(self) -> int:
        block = 4 * self.hidden_size + 2 * self.intermediate_size
        rows = self.vocab_size + self.max_position_embeddings + self.num_hidden_layers * block
        return rows * self.hidden_size

    def encoder(self, folder: Path, dtype: str) -> Encoder:
        from natcat_tf.backbones.encoder import Encoder

        return Encoder(keras_hub_backbone(folder), dtype=dtype)

"""XLM-R: RoBERTa's blocks, on a SentencePiece vocabulary of a hundred languages."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import msgspec

from natcat_tf.backbones.bert import Bert
from natcat_tf.backbones.family import TOKENIZER, keras_hub_backbone
from natcat_tf.text.sentence_pieces import SentencePieces
from natcat_tf.text.tokenizer import SpecialTokens

if TYPE_CHECKING:
    from natcat_tf.backbones.encoder import Encoder


class XlmRoberta(Bert, kw_only=True, tag="xlm-roberta"):
    title = "XLM-R"
    special_tokens = SpecialTokens("<s>", "</s>", between=("</s>", "</s>"), unknown="<unk>")
    classifier_layers = None  # type: ignore[assignment]
    epsilon = None

    # Positions are counted from just after the padding's id.
    pad_token_id: Literal[1] = 1
    max_position_embeddings: Annotated[int, msgspec.Meta(ge=514)]

    def encoder(self, folder: Path, dtype: str) -> Encoder:
        from natcat_tf.backbones.encoder import Encoder

        # KerasHub gives every XLM-R the first one's epsilon, but distilled ones have BERT's.
        backbone = keras_hub_backbone(folder)
        backbone.embeddings_layer_norm.epsilon = self.layer_norm_eps
        for layer in backbone.transformer_layers:
            layer.layer_norm_epsilon = self.layer_norm_eps
        return Encoder(backbone, dtype=dtype)

    def tokenizer(self, folder: Path) -> SentencePieces:
        return SentencePieces((folder / TOKENIZER).read_bytes(), self.special_tokens)

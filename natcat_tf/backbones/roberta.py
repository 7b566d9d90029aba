"""RoBERTa: BERT's blocks, on a byte-level vocabulary."""

from pathlib import Path
from typing import TYPE_CHECKING

import safetensors

from natcat_tf.backbones.bert import Bert
from natcat_tf.backbones.family import ARRAYS
from natcat_tf.text.tokenizer import SpecialTokens

if TYPE_CHECKING:
    from natcat_tf.backbones.encoder import Encoder


class Roberta(Bert, kw_only=True, tag="roberta"):
    title = "RoBERTa"
    special_tokens = SpecialTokens("<s>", "</s>", between=("</s>", "</s>"))
    classifier_layers = ("classifier.dense", "classifier.out_proj")
    epsilon = 1e-5

    def encoder(self, folder: Path, dtype: str) -> Encoder:
        encoder = super().encoder(folder, dtype)
        # RoBERTa adds its one token-type row to every token. KerasHub's converter drops that row.
        with safetensors.safe_open(folder / ARRAYS, framework="np") as weights:
            row = weights.get_tensor("roberta.embeddings.token_type_embeddings.weight")[0]
        positions = encoder.backbone.embeddings.position_embedding.position_embeddings
        positions.assign(positions + row)
        return encoder

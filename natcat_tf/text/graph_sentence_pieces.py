"""`SentencePieces`, as graph operations."""

import tensorflow as tf

from natcat_tf.system.extras import tensorflow_text
from natcat_tf.text.graph_characters import split
from natcat_tf.text.sentence_pieces import SentencePieces


class GraphSentencePieces(tf.Module):
    def __init__(self, tokenizer: SentencePieces) -> None:
        super().__init__()
        self.pieces = tensorflow_text().SentencepieceTokenizer(tokenizer.model)

    def __call__(self, texts: tf.Tensor) -> tf.RaggedTensor:
        words = split(texts, " ")
        return words.with_values(self.pieces.tokenize(words.values)).merge_dims(1, 2)

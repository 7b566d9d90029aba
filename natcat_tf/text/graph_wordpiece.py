"""BERT's tokenizer, as graph operations."""

import functools
from typing import Any, NamedTuple

import numpy as np
import tensorflow as tf
from tokenizers import normalizers, pre_tokenizers

from natcat_tf.system.extras import tensorflow_text
from natcat_tf.text.graph_characters import CharacterMap, all_characters, ranges, split
from natcat_tf.text.spelling import Speller


class WordPiece(tf.Module):
    def __init__(self, definition: dict[str, Any]) -> None:
        super().__init__()
        model = definition["model"]
        options = {key: value for key, value in definition["normalizer"].items() if key != "type"}
        rules = _character_rules(**options)
        self.dropped, self.isolated = rules.dropped, rules.isolated
        self.respell = CharacterMap(rules.respelled)
        self.max_characters = model["max_input_chars_per_word"]
        self.max_bytes = 4 * self.max_characters
        # The operation numbers tokens by their place, but a vocabulary may skip an id.
        self.ids = np.array(list(model["vocab"].values()), np.int32)
        self.pieces = tensorflow_text().FastWordpieceTokenizer(
            list(model["vocab"]),
            suffix_indicator=model["continuing_subword_prefix"],
            max_bytes_per_word=self.max_bytes,
            token_out_type=tf.int32,
            unknown_token=model["unk_token"],
            no_pretokenization=True,
        )

    def __call__(self, texts: tf.Tensor) -> tf.RaggedTensor:
        texts = self.respell(tf.strings.regex_replace(texts, self.dropped, ""))
        words = split(tf.strings.regex_replace(texts, self.isolated, r" \0 "), " ")
        # The operation gives up on a word by its bytes, where BERT counts characters.
        too_long = tf.strings.length(words.values, unit="UTF8_CHAR") > self.max_characters
        pieces = self.pieces.tokenize(tf.where(too_long, "x" * (self.max_bytes + 1), words.values))
        return words.with_values(tf.gather(self.ids, pieces)).merge_dims(1, 2)


class _Rules(NamedTuple):
    dropped: str  # A pattern for control characters and accents.
    respelled: dict[str, str]
    isolated: str  # A pattern for characters that are words by themselves.


@functools.cache
def _character_rules(**options: Any) -> _Rules:
    results = Speller(normalizer=normalizers.BertNormalizer(**options)).respell(all_characters())
    ideographs = {c for c, result in results.items() if result == f" {c} "}
    unchanged = [c for c, result in results.items() if result == c]
    words = Speller(pre_tokenizer=pre_tokenizers.BertPreTokenizer()).words("01".join(unchanged))
    punctuation = {word for word in map(bytes.decode, words) if len(word) == 1}
    return _Rules(
        f"[{ranges(c for c, result in results.items() if not result)}]",
        {c: result for c, result in results.items() if result not in ("", c, f" {c} ")},
        f"[{ranges(ideographs | punctuation)}]",
    )

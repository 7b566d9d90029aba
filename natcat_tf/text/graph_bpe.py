"""RoBERTa's byte-level BPE tokenizer, as graph operations that keep no cache."""

import functools
from typing import Any

import numpy as np
import tensorflow as tf
import tokenizers

from natcat_tf.text.graph_characters import CharacterMap, all_characters, ranges, split
from natcat_tf.text.spelling import BYTE_SYMBOLS, Speller
from natcat_tf.text.tokenizer import MAX_PIECE_BYTES, WORD_PATTERN

GPT2_WORDS = {
    "type": "Split",
    "pattern": {"Regex": {"pattern": WORD_PATTERN, "syntax": "fancy_regex"}},
}


class BytePairs(tf.Module):
    def __init__(self, definition: dict[str, Any]) -> None:
        super().__init__()
        vocabulary, merges = definition["model"]["vocab"], definition["model"]["merges"]
        self.byte_ids = np.array([vocabulary[symbol] for symbol in BYTE_SYMBOLS], np.int64)
        self.merged_ids = np.array([vocabulary[left + right] for left, right in merges], np.int64)
        self.no_merge = len(merges)
        ranks = {
            _pair_key(vocabulary[left], vocabulary[right]): rank
            for rank, (left, right) in enumerate(merges)
        }
        entries = tf.lookup.KeyValueTensorInitializer(
            list(ranks), list(ranks.values()), tf.int64, tf.int64
        )
        self.ranks = tf.lookup.StaticHashTable(entries, default_value=self.no_merge)
        self.lower = CharacterMap(_lower_case()) if definition["normalizer"] else None

    def __call__(self, texts: tf.Tensor) -> tf.RaggedTensor:
        texts = self.lower(texts) if self.lower else texts
        words = split(tf.strings.regex_replace(texts, _word_pattern(), "\\0\n"), "\n")
        distinct, places = tf.unique(words.values)
        return words.with_values(tf.gather(self._encode(distinct), places)).merge_dims(1, 2)

    def _encode(self, words: tf.Tensor) -> tf.RaggedTensor:
        """All words advance together, each piece by its best merge a step."""
        offsets = tf.ragged.range(tf.strings.length(words))
        starts_piece = offsets.values % MAX_PIECE_BYTES == 0
        piece_words = tf.boolean_mask(offsets.value_rowids(), starts_piece)
        all_bytes = tf.io.decode_raw(tf.strings.reduce_join(words), tf.uint8)
        _, ids, pieces = tf.while_loop(
            lambda merging, *_: merging,
            lambda _, ids, pieces: self._merge(ids, pieces, tf.size(piece_words)),
            (
                True,
                tf.gather(self.byte_ids, tf.cast(all_bytes, tf.int32)),
                tf.cumsum(tf.cast(starts_piece, tf.int32)) - 1,
            ),
        )
        return tf.RaggedTensor.from_value_rowids(
            tf.cast(ids, tf.int32),
            tf.gather(piece_words, pieces),
            tf.size(words, tf.int64),
            validate=False,
        )

    def _merge(
        self, ids: tf.Tensor, pieces: tf.Tensor, piece_count: tf.Tensor
    ) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
        ranks = self.ranks.lookup(_pair_key(ids[:-1], ids[1:]))
        ranks = tf.where(pieces[:-1] == pieces[1:], ranks, self.no_merge)
        # The lowest rank wins, and among equals the leftmost.
        size = tf.size(ids, tf.int64)
        priorities = ranks * size + tf.range(tf.size(ranks, tf.int64))
        best = tf.math.unsorted_segment_min(priorities, pieces[:-1], piece_count)
        best = tf.boolean_mask(best, best < self.no_merge * size)
        left = (best % size)[:, None]
        ids = tf.tensor_scatter_nd_update(ids, left, tf.gather(self.merged_ids, best // size))
        kept = tf.scatter_nd(left + 1, tf.ones_like(best), size[None]) == 0
        return tf.size(best) > 0, tf.boolean_mask(ids, kept), tf.boolean_mask(pieces, kept)


def _pair_key(left: Any, right: Any) -> Any:
    return left * 2**32 + right


@functools.cache
def _word_pattern() -> str:
    """GPT-2's pattern, less its rules for runs of white space, which plain text lacks."""
    speller = Speller(pre_tokenizer=tokenizers.pre_tokenizers.Split(tokenizers.Regex(WORD_PATTERN)))

    def of_a_kind_with(known: str) -> str:
        words = speller.words("\n".join(known + c for c in all_characters()))
        pairs = (word.decode() for word in words if word.startswith(known.encode()))
        return ranges(pair[1] for pair in pairs if len(pair) == 2)

    letters, digits = of_a_kind_with("a"), of_a_kind_with("1")
    return f"'(?:[stmd]|re|ve|ll)| ?(?:[{letters}]+|[{digits}]+|[^ {letters}{digits}]+)"


def _lower_case() -> dict[str, str]:
    lowered = Speller(normalizer=tokenizers.normalizers.Lowercase()).respell(all_characters())
    return {old: new for old, new in lowered.items() if new != old}

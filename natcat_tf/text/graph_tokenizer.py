"""A `Tokenizer` as graph operations, which give the same ids."""

import json

import tensorflow as tf

from natcat_tf.text.graph_bpe import GPT2_WORDS, BytePairs
from natcat_tf.text.graph_junk import is_junk
from natcat_tf.text.graph_sentence_pieces import GraphSentencePieces
from natcat_tf.text.graph_wording import first_characters, plain_text
from natcat_tf.text.graph_wordpiece import WordPiece
from natcat_tf.text.junk import JunkFinder
from natcat_tf.text.sentence_pieces import SentencePieces
from natcat_tf.text.tokenizer import Tokenizer
from natcat_tf.text.windows import MAX_TEXT_TOKENS
from natcat_tf.text.wording import MAX_TEXT_CHARACTERS


def graph_tokenizer(tokenizer: Tokenizer) -> tf.Module:
    """A module that maps a vector of texts, as `plain_text` leaves them, to ragged ids."""
    if isinstance(tokenizer, SentencePieces):
        return GraphSentencePieces(tokenizer)
    definition = json.loads(tokenizer.spec.to_str())
    names = ("normalizer", "piece_normalizer", "pre_tokenizer", "model")
    stages = [definition[name] or {} for name in names]
    steps = [stage["type"] for stage in stages if stage]
    steps += [
        option
        for option in ("byte_level", "dropout", "end_of_word_suffix", "ignore_merges")
        if definition["model"].get(option)
    ]
    if not (splitter := definition["pre_tokenizer"]):
        steps.append("no splitting into words")
    elif splitter["type"] == "Split" and splitter != GPT2_WORDS:
        steps.append("its own pattern of words")
    if not all(token["special"] for token in definition["added_tokens"]):
        steps.append("added words")
    if steps == ["BertNormalizer", "BertPreTokenizer", "WordPiece"]:
        return WordPiece(definition)
    if steps in (["Split", "BPE", "byte_level"], ["Lowercase", "Split", "BPE", "byte_level"]):
        return BytePairs(definition)
    raise ValueError(
        "Expected BERT's, RoBERTa's or SentencePiece's kind of tokenizer, which can be exported. "
        f"Received one with: {', '.join(steps)}"
    )


def read_texts(
    tokenizer: tf.Module, junk: JunkFinder, texts: tf.Tensor
) -> tuple[tf.RaggedTensor, tf.Tensor, tf.Tensor]:
    """Each text's ids, whether it is blank or junk, and whether its end will go unread."""
    kept, was_longer = first_characters(texts, MAX_TEXT_CHARACTERS)
    ids = tokenizer(plain := plain_text(kept))
    lengths = ids.row_lengths()
    return ids, (lengths == 0) | is_junk(junk, plain), was_longer | (lengths > MAX_TEXT_TOKENS)

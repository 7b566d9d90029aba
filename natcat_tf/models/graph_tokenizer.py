"""A `Tokenizer` as graph operations, which give the same ids."""

import json

import tokenizers

from natcat_tf.models.graph_bpe import BytePairs
from natcat_tf.models.graph_wordpiece import WordPiece
from natcat_tf.models.tokenizer import Tokenizer


def graph_tokenizer(tokenizer: Tokenizer) -> WordPiece | BytePairs:
    """A module that maps a vector of texts, as `plain_text` leaves them, to ragged ids."""
    # Writing the definition anew fills in the defaults that older files leave out.
    definition = json.loads(tokenizers.Tokenizer.from_str(tokenizer.definition).to_str())
    stages = [definition[stage] or {} for stage in ("normalizer", "pre_tokenizer", "model")]
    steps = [stage["type"] for stage in stages if stage]
    steps += [
        option
        for option in ("add_prefix_space", "dropout", "end_of_word_suffix", "ignore_merges")
        if any(stage.get(option) for stage in stages)
    ]
    if any(stage.get("use_regex") is False for stage in stages):
        steps.append("no splitting into words")
    if not all(token["special"] for token in definition["added_tokens"]):
        steps.append("added words")
    if steps == ["BertNormalizer", "BertPreTokenizer", "WordPiece"]:
        return WordPiece(definition)
    if steps in (["ByteLevel", "BPE"], ["Lowercase", "ByteLevel", "BPE"]):
        return BytePairs(definition)
    raise ValueError(
        "Expected BERT's or RoBERTa's kind of tokenizer, the two that can be exported. "
        f"Received one with: {', '.join(steps)}"
    )

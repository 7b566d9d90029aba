"""Whether a vocabulary was learnt from English alone."""

from natcat_tf.text.tokenizer import Tokenizer

# Common words, of which a vocabulary has whole those of its own languages.
ENGLISH = ["because", "without", "through", "should", "something"]
OTHERS = ["vielleicht", "porque", "beaucoup", "questo", "omdat", "потому", "因为", "ありがとう"]


def is_english_only(tokenizer: Tokenizer) -> bool:
    def is_whole(word: str) -> bool:
        (ids,) = tokenizer([f" {word}"])
        return len(ids) == 1 and ids != [tokenizer.unknown_id]

    return all(map(is_whole, ENGLISH)) and not any(map(is_whole, OTHERS))

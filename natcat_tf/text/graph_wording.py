"""`wording`, as graph operations on vectors of strings."""

import functools

import tensorflow as tf

from natcat_tf.text.graph_characters import CharacterMap, all_characters, ranges
from natcat_tf.text.wording import LABEL_RULES, WHITE_SPACE


def first_characters(strings: tf.Tensor, limit: int) -> tuple[tf.Tensor, tf.Tensor]:
    """At most `limit` characters of each string, as valid UTF-8, and whether it had more."""
    enough = tf.strings.substr(strings, 0, 4 * (limit + 1))
    valid = tf.strings.unicode_transcode(enough, "UTF-8", "UTF-8", errors="replace")
    kept = tf.strings.substr(valid, 0, limit, unit="UTF8_CHAR")
    return kept, kept != valid


def plain_text(texts: tf.Tensor) -> tf.Tensor:
    return tf.strings.strip(tf.strings.regex_replace(texts, WHITE_SPACE, " "))


class PlainLabel(tf.Module):
    def __init__(self) -> None:
        super().__init__()
        lower_case, self.final_sigma = _lower_case_rules()
        self.lower = CharacterMap(lower_case)

    def __call__(self, labels: tf.Tensor) -> tf.Tensor:
        for pattern, replacement in LABEL_RULES:
            labels = tf.strings.regex_replace(labels, pattern, replacement)
        return self.lower(tf.strings.regex_replace(plain_text(labels), self.final_sigma, r"\1ς\2"))


@functools.cache
def _lower_case_rules() -> tuple[dict[str, str], str]:
    """What `str.lower` does to each character, and the pattern of a Σ that ends a word."""
    characters = all_characters()
    in_word = {c for c in characters if f"A{c}Σ".lower().endswith("ς")}
    cased = {c for c in in_word if f"{c}Σ".lower().endswith("ς")}
    skipped = f"[{ranges(in_word - cased)}]*"
    return (
        {c: c.lower() for c in characters if c.lower() != c},
        f"([{ranges(cased)}]{skipped})Σ({skipped}(?:[^{ranges(in_word)}]|$))",
    )

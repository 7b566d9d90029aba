"""Rules about single characters, as graph operations.

Python, the `tokenizers` library and TensorFlow each know a different version of Unicode. So a graph
never asks TensorFlow what a character is: it carries what the code that it must match answered.
"""

import itertools
from collections.abc import Iterable, Mapping

import tensorflow as tf


def all_characters() -> str:
    """All but the surrogates and planes 4 to 13, where Unicode assigns nothing."""
    spans = range(0xD800), range(0xE000, 0x40000), range(0xE0000, 0x110000)
    return "".join(map(chr, itertools.chain(*spans)))


def ranges(characters: Iterable[str]) -> str:
    """The inside of an RE2 character class."""
    points = enumerate(sorted(map(ord, characters)))
    runs = (list(run) for _, run in itertools.groupby(points, lambda pair: pair[1] - pair[0]))
    return "".join(rf"\x{{{run[0][1]:x}}}-\x{{{run[-1][1]:x}}}" for run in runs)


def split(texts: tf.Tensor, separator: str) -> tf.RaggedTensor:
    """Each text's parts, without the empty ones."""
    parts = tf.raw_ops.StringSplit(input=texts, delimiter=separator, skip_empty=True)
    return tf.RaggedTensor.from_value_rowids(
        parts.values, parts.indices[:, 0], tf.size(texts, tf.int64), validate=False
    )


class CharacterMap(tf.Module):
    """`str.translate` for texts without line breaks. No replacement may be empty."""

    def __init__(self, replacements: Mapping[str, str]) -> None:
        super().__init__()
        self.pattern = f"[{ranges(replacements)}]"
        entries = tf.lookup.KeyValueTensorInitializer(
            list(replacements), list(replacements.values())
        )
        self.table = tf.lookup.StaticHashTable(entries, default_value="")

    def __call__(self, texts: tf.Tensor) -> tf.Tensor:
        parts = split(tf.strings.regex_replace(texts, self.pattern, "\n\\0\n"), "\n")
        found = self.table.lookup(parts.values)
        replaced = parts.with_values(tf.where(found == "", parts.values, found))
        return tf.strings.reduce_join(replaced, axis=1)

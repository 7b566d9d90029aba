"""`junk`, as graph operations."""

import functools

import tensorflow as tf

from natcat_tf.text import junk
from natcat_tf.text.graph_characters import all_characters, ranges


def is_junk(finder: junk.JunkFinder, plain: tf.Tensor) -> tf.Tensor:
    lower = tf.strings.lower(plain)
    rest = tf.strings.regex_replace(lower, junk.CODES, " ")
    letters, readable = (
        tf.cast(tf.strings.length(tf.strings.regex_replace(rest, others, "")), tf.float64)
        for others in (_all_but(_ANY_SCRIPT), _all_but(finder))
    )
    return (
        (readable < junk.MIN_READABLE_BYTES)
        | (readable < junk.MIN_READABLE_SHARE * letters)
        | tf.strings.regex_full_match(lower, junk.PLACEHOLDER)
    )


_ANY_SCRIPT = junk.JunkFinder()


@functools.lru_cache(maxsize=8)
def _all_but(finder: junk.JunkFinder) -> str:
    """A pattern for whatever is not a letter that it can read."""
    return f"[^{ranges(filter(finder.can_read, filter(str.isalpha, all_characters())))}]+"

"""Reads the labels that callers send, and finds what is wrong with each caller's.

Nothing here may raise while the graph runs: that would fail every request in the batch.
"""

from collections.abc import Sequence
from typing import NamedTuple

import tensorflow as tf

from natcat_tf.models.engine import Vocabulary
from natcat_tf.text.graph_characters import split
from natcat_tf.text.graph_wording import PlainLabel, first_characters, plain_text
from natcat_tf.text.windows import MAX_LABEL_TOKENS
from natcat_tf.text.wording import MAX_LABEL_CHARACTERS

MAX_LABELS = 1_000
MAX_CHARACTERS = 200_000


class LabelSets(NamedTuple):
    names: tf.RaggedTensor  # [sets, labels]; a set with an error has none
    places: tf.RaggedTensor  # [sets, labels], positions in `words`
    words: tf.Tensor  # [distinct labels]
    errors: tf.Tensor  # [sets], empty where all is well


class LabelReader:
    """A label must suit each of the `vocabularies`."""

    def __init__(self, vocabularies: Sequence[Vocabulary]) -> None:
        self.vocabularies, self.plain_label = vocabularies, PlainLabel()

    def __call__(self, strings: tf.Tensor) -> LabelSets:
        names, errors = _split_lines(strings)
        readable, was_longer = first_characters(names.values, MAX_LABEL_CHARACTERS)
        words = self.plain_label(readable)
        faults = [(f"a label of at most {MAX_LABEL_CHARACTERS:,} characters", was_longer)]
        for vocabulary in self.vocabularies:
            faults += _faults(vocabulary, words, names.value_rowids()).items()
        for expected, at_fault in faults:
            culprits = tf.ragged.boolean_mask(names, names.with_values(at_fault))
            first, _ = first_characters(tf.strings.reduce_join(culprits[:, :1], axis=1), 60)
            errors = _note(errors, first != "", expected, first)

        usable = tf.gather(errors == "", names.value_rowids())
        names = tf.ragged.boolean_mask(names, names.with_values(usable))
        distinct, places = tf.unique(tf.boolean_mask(words, usable))
        return LabelSets(names, names.with_values(places), distinct, errors)


def _faults(vocabulary: Vocabulary, words: tf.Tensor, sets: tf.Tensor) -> dict[str, tf.Tensor]:
    """What is expected of a label, and which labels fall short of it."""
    ids = vocabulary.tokenize(words)
    spelled = ids.with_values(tf.strings.as_string(ids.values))
    spelled = tf.strings.reduce_join(spelled, axis=1, separator=" ")
    unknown = ids.row_lengths() == 0
    if vocabulary.unknown_id is not None:
        unknown = tf.reduce_all(ids.with_values(ids.values == vocabulary.unknown_id), axis=1)
    return {
        f"a label of at most {MAX_LABEL_TOKENS} tokens": ids.row_lengths() > MAX_LABEL_TOKENS,
        "a label with words that the model knows": (words == "") | unknown,
        "each label once, in words that the model can tell apart": _repeats(
            tf.strings.as_string(sets) + ":" + spelled
        ),
    }


def _split_lines(strings: tf.Tensor) -> tuple[tf.RaggedTensor, tf.Tensor]:
    """The lines that are not blank, and errors for strings with none or too many."""
    strings, was_longer = first_characters(strings, MAX_CHARACTERS)
    lines = split(strings, "\r\n")
    names = tf.ragged.boolean_mask(lines, lines.with_values(plain_text(lines.values) != ""))
    counts = names.row_lengths()
    errors = tf.zeros_like(strings)
    errors = _note(errors, was_longer, f"at most {MAX_CHARACTERS:,} characters of labels", "more")
    errors = _note(
        errors,
        (counts == 0) | (counts > MAX_LABELS),
        f"1 to {MAX_LABELS:,} labels, one on each line",
        tf.strings.as_string(counts),
    )
    names = names[:, :MAX_LABELS]
    return names.with_values(tf.strings.strip(names.values)), errors


def _note(
    errors: tf.Tensor, failed: tf.Tensor, expected: str, received: tf.Tensor | str
) -> tf.Tensor:
    """Adds an error to each set that failed, unless it has one already."""
    return tf.where(failed & (errors == ""), f"Expected {expected}. Received: " + received, errors)


def _repeats(keys: tf.Tensor) -> tf.Tensor:
    distinct, places = tf.unique(keys)
    rows = tf.range(tf.size(keys))
    return tf.gather(tf.math.unsorted_segment_min(rows, places, tf.size(distinct)), places) != rows

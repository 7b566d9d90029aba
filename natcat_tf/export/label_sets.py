"""Reads the labels that callers send, and finds what is wrong with each caller's.

Nothing here may raise while the graph runs: that would fail every request in the batch.
"""

from typing import NamedTuple

import tensorflow as tf

from natcat_tf.classifiers.inputs import MAX_LABEL_CHARACTERS
from natcat_tf.text.graph_characters import split
from natcat_tf.text.graph_wording import PlainLabel
from natcat_tf.text.graph_wording import first_characters
from natcat_tf.text.graph_wording import plain_text
from natcat_tf.models.network import Network
from natcat_tf.text.windows import MAX_LABEL_TOKENS

MAX_LABELS = 1_000
MAX_CHARACTERS = 200_000


class LabelSets(NamedTuple):
    names: tf.RaggedTensor  # [sets, labels]; a set with an error has none
    places: tf.RaggedTensor  # [sets, labels], rows of `ids`
    ids: tf.RaggedTensor  # [distinct labels, tokens]
    errors: tf.Tensor  # [sets], empty where all is well


class LabelReader(tf.Module):
    def __init__(self, network: Network, tokenizer: tf.Module) -> None:
        super().__init__()
        self.tokenizer = tokenizer
        self.plain_label = PlainLabel()
        self.prefix = network.label_prefix
        self.unknown_id = network.tokenizer.unknown_id

    def __call__(self, strings: tf.Tensor) -> LabelSets:
        names, errors = _split_lines(strings)
        readable, was_longer = first_characters(names.values, MAX_LABEL_CHARACTERS)
        words = self.plain_label(readable)
        ids = self.tokenizer(self.prefix + words)
        readings = tf.strings.reduce_join(
            ids.with_values(tf.strings.as_string(ids.values)), axis=1, separator=" "
        )
        faults = {
            f"a label of at most {MAX_LABEL_CHARACTERS:,} characters": was_longer,
            f"a label of at most {MAX_LABEL_TOKENS} tokens": ids.row_lengths() > MAX_LABEL_TOKENS,
            "a label with words that the model knows": (words == "") | self._all_unknown(ids),
            "each label once, in words that the model can tell apart": _repeats(
                tf.strings.as_string(names.value_rowids()) + ":" + readings
            ),
        }
        for expected, at_fault in faults.items():
            culprits = tf.ragged.boolean_mask(names, names.with_values(at_fault))
            first, _ = first_characters(tf.strings.reduce_join(culprits[:, :1], axis=1), 60)
            errors = _note(errors, first != "", expected, first)

        usable = tf.gather(errors == "", names.value_rowids())
        names = tf.ragged.boolean_mask(names, names.with_values(usable))
        places, firsts = _distinct(tf.boolean_mask(readings, usable))
        distinct_ids = tf.gather(ids, tf.gather(tf.where(usable)[:, 0], firsts))
        return LabelSets(names, names.with_values(places), distinct_ids, errors)

    def _all_unknown(self, ids: tf.RaggedTensor) -> tf.Tensor:
        if self.unknown_id is None:
            return ids.row_lengths() == 0
        return tf.reduce_all(ids.with_values(ids.values == self.unknown_id), axis=1)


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


def _distinct(keys: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """Each key's number among the distinct ones, and where each of those first occurs."""
    distinct, places = tf.unique(keys)
    return places, tf.math.unsorted_segment_min(tf.range(tf.size(keys)), places, tf.size(distinct))


def _repeats(keys: tf.Tensor) -> tf.Tensor:
    places, firsts = _distinct(keys)
    return tf.gather(firsts, places) != tf.range(tf.size(keys))

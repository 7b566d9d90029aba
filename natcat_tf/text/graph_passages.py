"""`passages.cut_text`, as graph operations on a vector of texts."""

from typing import NamedTuple

import tensorflow as tf

from natcat_tf.text.graph_characters import split
from natcat_tf.text.graph_wording import first_characters, plain_text
from natcat_tf.text.passages import ABBREVIATION, GLUE, MAX_SCORED_CHARACTERS, PASSAGE
from natcat_tf.text.wording import MAX_TEXT_CHARACTERS


class CutTexts(NamedTuple):
    passages: tf.Tensor  # Of all the texts.
    owners: tf.Tensor  # Each passage's text.
    is_read_whole: tf.Tensor
    truncated: tf.Tensor


def cut_texts(texts: tf.Tensor, whole_characters: int) -> CutTexts:
    kept, was_longer = first_characters(texts, MAX_TEXT_CHARACTERS)
    plain, still_longer = first_characters(plain_text(kept), MAX_SCORED_CHARACTERS)
    glued = tf.strings.regex_replace(plain, ABBREVIATION, rf"\1.{GLUE}")
    lines = split(tf.strings.regex_replace(glued, PASSAGE, "\\0\n"), "\n")
    lines = lines.with_values(plain_text(lines.values))
    lines = tf.ragged.boolean_mask(lines, lines.with_values(lines.values != ""))
    has_several, owners = lines.row_lengths() > 1, tf.cast(lines.value_rowids(), tf.int32)
    places = tf.where(tf.gather(has_several, owners))[:, 0]
    return CutTexts(
        tf.gather(lines.values, places),
        tf.gather(owners, places),
        ~has_several | (tf.strings.length(plain, unit="UTF8_CHAR") <= whole_characters),
        was_longer | still_longer,
    )

"""The export of a sense-fusion classifier, which holds its nouns, domains and gloss vectors."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf

from natcat_tf.models import sense_batches
from natcat_tf.models.decision import Head
from natcat_tf.models.graph_senses import GraphSenses
from natcat_tf.text.graph_tokenizer import graph_tokenizer
from natcat_tf.text.graph_wording import first_characters
from natcat_tf.text.tokenizer import PAD
from natcat_tf.models.sense_fusion import SenseFusion
from natcat_tf.text.wording import MAX_TEXT_CHARACTERS
from natcat_tf.senses import csi
from natcat_tf.senses.finder import SenseFinder
from natcat_tf.export.fixed_labels import Reading
from natcat_tf.export.fixed_labels import write_fixed
from natcat_tf.export.rows import read_texts
from natcat_tf.storage.manifest import FixedLabels

WORDNET_LICENCE, NON_COMMERCIAL = "WORDNET_LICENSE.txt", "NON_COMMERCIAL.txt"


def export_senses(
    path: Path,
    network: SenseFusion,
    finder: SenseFinder,
    vectors: Callable[[Any], np.ndarray],
    settings: FixedLabels,
    head: Head,
    *,
    non_commercial: bool,
) -> Path:
    """`vectors` encodes glosses."""
    if finder.uses_spacy:
        raise ValueError(
            'Expected a model trained with nouns = "lookup", since a graph cannot call spaCy. '
            'Received one with nouns = "spacy".'
        )
    parts, notices = tf.Module(), {}
    parts.tokenizer, parts.senses = graph_tokenizer(network.tokenizer), None
    if finder.lexicon:
        parts.senses = GraphSenses(finder.lexicon, finder.rule, finder.limit)
        notices[WORDNET_LICENCE] = finder.lexicon.licence
    if non_commercial:
        notices[NON_COMMERCIAL] = f"{csi.MARK}.\n"
    glosses = tf.Variable(vectors(parts.senses.glosses if parts.senses else []))

    def read(text: tf.Tensor) -> Reading:
        ids, truncated = read_texts(parts.tokenizer, text)
        outputs = {"truncated": truncated | (ids.row_lengths() > network.text_tokens)}
        senses = tf.fill((tf.size(text), 1), PAD)
        if parts.senses:
            domains, senses = parts.senses(first_characters(text, MAX_TEXT_CHARACTERS)[0])
            outputs["domain"] = domains
        features, _ = sense_batches.text_vectors(network, ids, senses, glosses)
        return Reading(features, ids.row_lengths() == 0, outputs)

    with tempfile.TemporaryDirectory() as scratch:
        for name, notice in notices.items():
            (Path(scratch) / name).write_text(notice, encoding="utf-8")
        parts.notices = [tf.saved_model.Asset(Path(scratch) / name) for name in notices]
        return write_fixed(path, read, settings, head, [parts])

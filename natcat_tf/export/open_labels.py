"""The export of a model that takes labels with each text."""

import functools
from collections.abc import Callable
from pathlib import Path

import numpy as np
import tensorflow as tf

from natcat_tf.export.label_sets import LabelReader, LabelSets
from natcat_tf.export.rows import Outputs, best_label
from natcat_tf.export.versions import write_version
from natcat_tf.models.decision import BLANK_LOGIT, Calibration, Head, decide
from natcat_tf.models.engine import Engine
from natcat_tf.models.passage_scoring import PassageScoring
from natcat_tf.text.graph_passages import cut_texts


def export_open(
    path: Path, engine: Engine, calibration: Calibration, scoring: PassageScoring | None
) -> Path:
    graph = engine.graph_scorer()
    read_labels = LabelReader(graph.vocabularies)
    calibrate = Head(*np.array([[calibration.slope], [calibration.bias]], np.float32))
    decide_by = functools.partial(decide, temperature=calibration.temperature, threshold=None)

    def classify(text: tf.Tensor, labels: tf.Tensor) -> Outputs:
        distinct, row_sets = tf.unique(labels)
        sets = read_labels(distinct)
        names = tf.gather(sets.names, row_sets)
        count, pieces = tf.size(text), text
        if scoring:
            cut = cut_texts(text, scoring.whole_characters)
            pieces = tf.concat([text, cut.passages], axis=0)
            row_sets = tf.concat([row_sets, tf.gather(row_sets, cut.owners)], axis=0)
        score, blank, truncated = graph.read(pieces, sets.words)
        logits = independent = _score_each_set(
            lambda rows, places: calibrate(score(rows, places), tf.gather(blank, rows)),
            sets,
            row_sets,
        )
        if scoring:
            wholes = tf.where(cut.is_read_whole[:, None], logits[:count], BLANK_LOGIT)
            independent = scoring.combine(wholes, logits[count:], cut.owners)
            logits = tf.where(names.row_lengths()[:, None] == 1, independent, logits[:count])
            truncated, row_sets = truncated[:count] | cut.truncated, row_sets[:count]
        decision = decide_by(logits, multi_label=False)
        padded_names = names.to_tensor("", shape=tf.shape(logits))
        counts = names.row_lengths()
        return best_label(decision, tf.gather(padded_names, decision.best, batch_dims=1)) | {
            "scores": _json_lists(decision.scores, counts),
            "independent_scores": _json_lists(
                decide_by(independent, multi_label=True).scores, counts
            ),
            "truncated": truncated,
            "error": tf.gather(sets.errors, row_sets),
        }

    return write_version(
        path,
        {"serving_default": classify},
        modules=[read_labels.plain_label, *graph.modules],
        notices={},
        example_inputs={"labels": "sports\nbusiness"},
    )


type Scorer = Callable[
    [tf.Tensor, tf.Tensor], tf.Tensor
]  # From indices of texts and labels to logits.


def _score_each_set(score: Scorer, sets: LabelSets, row_sets: tf.Tensor) -> tf.Tensor:
    """Logits [rows, most labels]. Going set by set, no row pays for another's many labels."""
    counts = tf.cast(sets.places.row_lengths(), tf.int32)
    usable = tf.cast(tf.where(counts > 0)[:, 0], tf.int32)
    width = tf.maximum(tf.reduce_max(counts), 1)

    def score_next(done: tf.Tensor, logits: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        current = usable[done]
        rows = tf.where(row_sets == current)
        own = score(rows[:, 0], sets.places[current])
        padded = tf.pad(own, [[0, 0], [0, width - counts[current]]], constant_values=BLANK_LOGIT)
        return done + 1, tf.tensor_scatter_nd_update(logits, rows, padded)

    return tf.while_loop(
        lambda done, _: done < tf.size(usable),
        score_next,
        (0, tf.fill((tf.size(row_sets), width), BLANK_LOGIT)),
        parallel_iterations=1,
    )[1]


def _json_lists(scores: tf.Tensor, counts: tf.Tensor) -> tf.Tensor:
    """Each row's own scores as one string.

    A matrix would be as wide as the longest list of any caller in the batch, and the server could
    not join the parts of a request that it had split between batches.
    """
    own = tf.RaggedTensor.from_tensor(scores, lengths=counts)
    numbers = own.with_values(tf.strings.as_string(own.values, shortest=True))
    return "[" + tf.strings.reduce_join(numbers, axis=1, separator=", ") + "]"

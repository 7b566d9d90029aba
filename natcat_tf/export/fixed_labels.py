"""The export of a classifier whose labels are settled."""

import dataclasses
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import tensorflow as tf

from natcat_tf.text import graph_windows
from natcat_tf.models.decision import Head
from natcat_tf.models.decision import decide
from natcat_tf.models.dual_encoder import DualEncoder
from natcat_tf.text.graph_tokenizer import graph_tokenizer
from natcat_tf.models.network import Network
from natcat_tf.text.tokenizer import PAD
from natcat_tf.export.rows import Outputs
from natcat_tf.export.rows import best_label
from natcat_tf.export.rows import read_texts
from natcat_tf.export.versions import write_version
from natcat_tf.storage.manifest import FixedLabels


class Reading(NamedTuple):
    features: tf.Tensor
    blank: tf.Tensor
    outputs: Outputs  # What the caller gets beside the answer.


def export_fixed(
    path: Path, network: Network, settings: FixedLabels, label_ids: list[list[int]], head: Head
) -> Path:
    """`label_ids` and the columns of `head` follow the sorted names; the outputs do not."""
    tokenizer = graph_tokenizer(network.tokenizer)

    def read(text: tf.Tensor) -> Reading:
        ids, truncated = read_texts(tokenizer, text)
        if isinstance(network, DualEncoder):
            features = windows.text_vectors(network, ids)
        else:
            padded = tf.ragged.constant(label_ids, tf.int32).to_tensor(PAD)
            features = windows.scorer_logits(network, ids, padded[None])
        return Reading(features, ids.row_lengths() == 0, {"truncated": truncated})

    return write_fixed(path, read, settings, head, [tokenizer])


def write_fixed(
    path: Path,
    read: Callable[[tf.Tensor], Reading],
    settings: FixedLabels,
    head: Head,
    modules: list[tf.Module],
) -> Path:
    names, sorted_names = list(settings.labels), sorted(settings.labels)
    place = {name: column for column, name in enumerate(sorted_names)}
    columns = [place[name] for name in names]
    # As constants, the weights of many labels would swell the graph.
    weights, bias = (tf.Variable(array, dtype=tf.float32) for array in (head.weights, head.bias))
    head = dataclasses.replace(head, weights=weights, bias=bias)

    def classify(text: tf.Tensor) -> Outputs:
        reading = read(text)
        decision = decide(
            head(reading.features, reading.blank),
            temperature=settings.temperature,
            multi_label=settings.multi_label,
            threshold=settings.threshold,
        )
        outputs = best_label(decision, tf.gather(sorted_names, decision.best))
        outputs["scores"] = tf.gather(decision.scores, columns, axis=1)
        if settings.multi_label:
            outputs["passes"] = tf.gather(decision.passes, columns, axis=1)
        return outputs | reading.outputs

    def list_labels(text: tf.Tensor) -> Outputs:
        # The server's row format and its batching both need a row out for each row in.
        return {"labels": tf.tile([names], (tf.size(text), 1))}

    signatures = {"serving_default": classify, "labels": list_labels}
    return write_version(path, signatures, modules=modules, example_inputs={})

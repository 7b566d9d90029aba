"""The export of a classifier whose labels are settled."""

import copy
from collections.abc import Callable
from pathlib import Path

import tensorflow as tf

from natcat_tf.export.rows import Outputs, best_label
from natcat_tf.export.versions import write_version
from natcat_tf.models.decision import Head
from natcat_tf.models.engine import Engine, GraphFeatures
from natcat_tf.models.graph_reading import GraphReading
from natcat_tf.storage.manifest import FixedLabels


def export_fixed(path: Path, engine: Engine, settings: FixedLabels, head: Head) -> Path:
    """The labels of `engine` and the columns of `head` are sorted; the outputs' are not."""
    graph, answer = engine.graph_features(), answering(settings, head)

    def classify(text: tf.Tensor) -> Outputs:
        outputs, read = answer(GraphReading(graph, text))
        return {**outputs, "truncated": read.truncated, **read.outputs}

    def list_labels(text: tf.Tensor) -> Outputs:
        return {"labels": labels_in_each_row(settings, text)}

    signatures = {"serving_default": classify, "labels": list_labels}
    return write_version(
        path, signatures, modules=graph.modules, notices=graph.notices, example_inputs={}
    )


def answering(
    settings: FixedLabels, head: Head
) -> Callable[[GraphReading], tuple[Outputs, GraphFeatures]]:
    """The outputs that depend on the labels, and what it read for them."""
    sorted_names = sorted(settings.labels)
    place = {name: column for column, name in enumerate(sorted_names)}
    columns = [place[name] for name in settings.labels]
    # As constants, the weights of many labels would swell the graph.
    weights, bias = (tf.Variable(array, dtype=tf.float32) for array in (head.weights, head.bias))
    head, hierarchy = copy.replace(head, weights=weights, bias=bias), settings.hierarchy()

    def answer(reading: GraphReading) -> tuple[Outputs, GraphFeatures]:
        logits = (read := reading.logits(head, settings.passage_scoring())).values
        if hierarchy and not settings.multi_label:
            decision = settings.decide_with_groups(logits, hierarchy)
        else:
            decision = settings.decide(logits)
        answers = hierarchy.names if hierarchy else sorted_names
        outputs = best_label(decision, tf.gather(answers, decision.best))
        if hierarchy:
            depth = max(map(len, hierarchy.paths.values()))
            paths = [[*hierarchy.paths[name], *[""] * depth][:depth] for name in answers]
            has_label = outputs["label"][:, None] != ""
            outputs["path"] = tf.where(has_label, tf.gather(paths, decision.best), "")
        outputs["scores"] = tf.gather(decision.scores, columns, axis=1)
        if settings.multi_label:
            outputs["passes"] = tf.gather(decision.passes, columns, axis=1)
        return outputs, read

    return answer


def labels_in_each_row(settings: FixedLabels, text: tf.Tensor) -> tf.Tensor:
    """The server's row format and its batching both need a row out for each row in."""
    return tf.tile([list(settings.labels)], (tf.size(text), 1))

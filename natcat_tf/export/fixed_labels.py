"""The export of a classifier whose labels are settled."""

import copy
from pathlib import Path

import tensorflow as tf

from natcat_tf.export.rows import Outputs, best_label
from natcat_tf.export.versions import write_version
from natcat_tf.models.decision import Head
from natcat_tf.models.engine import Engine
from natcat_tf.storage.manifest import FixedLabels


def export_fixed(path: Path, engine: Engine, settings: FixedLabels, head: Head) -> Path:
    """The labels of `engine` and the columns of `head` are sorted; the outputs' are not."""
    graph = engine.graph_features()
    names, sorted_names = list(settings.labels), sorted(settings.labels)
    place = {name: column for column, name in enumerate(sorted_names)}
    columns = [place[name] for name in names]
    # As constants, the weights of many labels would swell the graph.
    weights, bias = (tf.Variable(array, dtype=tf.float32) for array in (head.weights, head.bias))
    head = copy.replace(head, weights=weights, bias=bias)

    def classify(text: tf.Tensor) -> Outputs:
        features = graph.read(text)
        decision = settings.decide(head(features.values, features.blank))
        outputs = best_label(decision, tf.gather(sorted_names, decision.best))
        outputs["scores"] = tf.gather(decision.scores, columns, axis=1)
        if settings.multi_label:
            outputs["passes"] = tf.gather(decision.passes, columns, axis=1)
        return {**outputs, "truncated": features.truncated, **features.outputs}

    def list_labels(text: tf.Tensor) -> Outputs:
        # The server's row format and its batching both need a row out for each row in.
        return {"labels": tf.tile([names], (tf.size(text), 1))}

    signatures = {"serving_default": classify, "labels": list_labels}
    return write_version(
        path, signatures, modules=graph.modules, notices=graph.notices, example_inputs={}
    )

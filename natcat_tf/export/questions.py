"""The export of several questions on one network."""

from collections.abc import Mapping
from pathlib import Path

import tensorflow as tf

from natcat_tf.export.fixed_labels import answering, labels_in_each_row
from natcat_tf.export.rows import Outputs
from natcat_tf.export.versions import write_version
from natcat_tf.models.decision import Head
from natcat_tf.models.engine import Engine
from natcat_tf.models.graph_reading import GraphReading
from natcat_tf.storage.manifest import FixedLabels
from natcat_tf.storage.questions import output_prefixes


def export_questions(path: Path, questions: Mapping[str, tuple[Engine, FixedLabels, Head]]) -> Path:
    """Each output of `export_fixed` comes once for each question, as `<question>_label`."""
    prefixes = output_prefixes(questions)
    engines, settings, heads = zip(*questions.values(), strict=True)
    # A dual encoder's features hold for any labels, so it reads a text once.
    graphs = [engine.graph_features() for engine in (engines[:1] if engines[0].width else engines)]
    answers = list(map(answering, settings, heads, strict=True))

    def ask(text: tf.Tensor) -> Outputs:
        readings = [GraphReading(graph, text) for graph in graphs] * (len(answers) // len(graphs))
        outputs = {"truncated": tf.zeros_like(text, tf.bool)}
        for prefix, answer, reading in zip(prefixes, answers, readings, strict=True):
            own, read = answer(reading)
            outputs |= {f"{prefix}_{name}": output for name, output in own.items()}
            outputs |= {"truncated": outputs["truncated"] | read.truncated, **read.outputs}
        return outputs

    def list_labels(text: tf.Tensor) -> Outputs:
        pairs = zip(prefixes, settings, strict=True)
        return {f"{prefix}_labels": labels_in_each_row(own, text) for prefix, own in pairs}

    return write_version(
        path,
        {"serving_default": ask, "labels": list_labels},
        modules=[module for graph in graphs for module in graph.modules],
        notices=graphs[0].notices,
        example_inputs={},
    )

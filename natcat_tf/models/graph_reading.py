"""From strings to logits in a graph, by whole texts or by passages."""

import functools

import tensorflow as tf

from natcat_tf.models.decision import Head, is_blank
from natcat_tf.models.engine import FeatureGraph, GraphFeatures
from natcat_tf.models.passage_scoring import PassageScoring
from natcat_tf.text.graph_passages import CutTexts, cut_texts


class GraphReading:
    """One batch of texts. However many heads ask, it is read once in each way."""

    def __init__(self, graph: FeatureGraph, texts: tf.Tensor) -> None:
        self.graph, self.texts = graph, texts
        self._in_passages = functools.cache(self._read_passages)

    def logits(self, head: Head, scoring: PassageScoring | None) -> GraphFeatures:
        """Its `values` are the logits."""
        if not scoring:
            return self._wholes._replace(values=head(self._wholes.values, self._wholes.blank))
        cut, read = self._in_passages(scoring.whole_characters)
        logits, count = head(read.values, read.blank), tf.size(self.texts)
        logits = scoring.combine(logits[:count], logits[count:], cut.owners)
        outputs = {name: each[:count] for name, each in read.outputs.items()}
        return GraphFeatures(
            logits, is_blank(logits), cut.truncated | read.truncated[:count], outputs
        )

    @functools.cached_property
    def _wholes(self) -> GraphFeatures:
        return self.graph.read(self.texts)

    def _read_passages(self, whole_characters: int) -> tuple[CutTexts, GraphFeatures]:
        cut = cut_texts(self.texts, whole_characters)
        wholes = tf.where(cut.is_read_whole, self.texts, "")
        return cut, self.graph.read(tf.concat([wholes, cut.passages], axis=0))

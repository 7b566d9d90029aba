"""A fast model picks a few labels for each text, and a slow one reads only those."""

import copy
import itertools
from collections.abc import Mapping, Sequence
from typing import Annotated, NamedTuple, Self

import msgspec
import numpy as np
from tqdm.auto import tqdm

from natcat_tf.models.binary_scorer import BinaryScorerEngine
from natcat_tf.models.engine import (
    FeatureGraph,
    Features,
    GraphFeatures,
    GraphScores,
    Member,
    ScorerGraph,
)
from natcat_tf.models.ensemble import CombinedEngine
from natcat_tf.models.kind import Kind, Parts
from natcat_tf.system.lazy import tf
from natcat_tf.system.records import Positive, Record
from natcat_tf.text.arrays import Tensor, operations
from natcat_tf.text.tokenizer import Ids, pad
from natcat_tf.text.wording import plain_label

TEXTS_PER_STEP = 32  # Enough for pairs of one length to share batches, yet progress moves.

Weight = Annotated[float, msgspec.Meta(ge=0)]
# With the longest label and a window, it must fit a backbone's 512 positions.
Hypothesis = Annotated[str, msgspec.Meta(max_length=50, pattern=r"^[^{}]*\{\}[^{}]*\Z")]


class Line(Record, frozen=True):
    """From the fast model's logit to the cascade's, for a label that is not read."""

    slope: Positive = 1.0
    bias: float = 0.0

    def __call__(self, logits: Tensor) -> Tensor:
        return self.slope * logits + self.bias


class Shortlist(NamedTuple):
    read: Tensor  # [texts, labels]
    settled: Tensor  # [texts, 1], where the fast model is so sure that no label is read


class CascadeConfig(Kind, frozen=True, tag="cascade"):
    """Its first member is the fast model. Its second, the reader, is a binary scorer.

    Attributes:
        hypothesis: what the reader is asked, with a label's words in the place of `{}`.
        labels_read: how many of the fast model's best labels are read, where they compete.
        sure_lead: none is read if the best label's logit leads the next by this much.
        floor: in multi-label mode, every label is read whose fast logit reaches it.
        fast_weight, reader_weight, bias: make a read label's logit of the two models'.
        unread: for a label that was too low to be read.
        settled: for the labels of a text of which the fast model is sure.
    """

    combines = True
    trained_by = None

    hypothesis: Hypothesis = "This text is about {}"
    labels_read: Annotated[int, msgspec.Meta(gt=0)] = 3
    sure_lead: Positive | None = None
    floor: float = -3.0
    fast_weight: Weight = 1.0
    reader_weight: Weight = 1.0
    bias: float = 0.0
    unread: Line = Line(bias=-5.0)
    settled: Line = Line()

    def engine(self, parts: Parts) -> CascadeEngine:
        engines = [member.engine for member in parts.members]
        if len(engines) != 2 or not isinstance(engines[1], BinaryScorerEngine):
            raise parts.files.damaged("Expected two members, the second a binary scorer.")
        return CascadeEngine(self, parts.members, engines[1])

    def shortlist(self, fast: Tensor, *, multi_label: bool) -> Shortlist:
        """Labels that tie are read together, so that their order does not matter."""
        ops = operations(fast)
        ranked = -ops.sort(-fast, axis=1)
        # A lone label has no lead, and so is always read.
        lead = ranked[:, :1] - ops.min(ranked[:, :2], axis=1, keepdims=True)
        settled = lead >= (np.inf if multi_label or self.sure_lead is None else self.sure_lead)
        if multi_label:
            return Shortlist(fast >= self.floor, settled)
        last = ops.min(ranked[:, : self.labels_read], axis=1, keepdims=True)
        return Shortlist(ops.logical_and(fast >= last, ops.logical_not(settled)), settled)

    def logits(self, fast: Tensor, reader: Tensor, shortlist: Shortlist) -> Tensor:
        """`reader` counts only where a label is read."""
        ops = operations(fast)
        both = self.fast_weight * fast + self.reader_weight * reader + self.bias
        alone = ops.where(shortlist.settled, self.settled(fast), self.unread(fast))
        return ops.where(shortlist.read, both, alone)


class CascadeEngine(CombinedEngine):
    multi_label: bool = False

    def __init__(
        self, config: CascadeConfig, members: Sequence[Member], reader: BinaryScorerEngine
    ) -> None:
        self.config, self.members, self.reader = config, tuple(members), reader
        before, self.after = config.hypothesis.split("{}")
        self.before = reader.traits["label_prefix"] + before
        self.hypotheses: list[Ids] = []

    def with_labels(self, labels: Mapping[str, str]) -> Self:
        engine = super().with_labels(labels)
        words = map(plain_label, engine.members[1].engine.labels.values())
        engine.hypotheses = self.reader.tokenizer([self.before + w + self.after for w in words])
        return engine

    def with_options(self, *, multi_label: bool) -> Self:
        engine = copy.copy(self)
        engine.multi_label = multi_label
        return engine

    def features(self, texts: Sequence[str], bar: tqdm | None = None) -> Features:
        steps = []
        for step in itertools.batched(texts, TEXTS_PER_STEP, strict=False):
            steps.append(self._features(step))
            if bar is not None:
                bar.update(len(step))
        return Features(*map(np.concatenate, zip(*steps, strict=True)))

    def _features(self, texts: Sequence[str]) -> Features:
        fast, reader = self.members
        first = fast.engine.features(texts)
        shortlist = self.config.shortlist(
            logits := fast.logits(first), multi_label=self.multi_label
        )
        ids, _, truncated = self.reader.tokenize_texts(texts)
        rows, columns = np.nonzero(shortlist.read & ~first.blank[:, None])
        read = np.zeros(logits.shape, np.float32)
        read[rows, columns] = self.reader.pair_logits(
            [ids[row] for row in rows], [self.hypotheses[column] for column in columns]
        )
        values = self.config.logits(logits, reader.logits(first._replace(values=read)), shortlist)
        return Features(values.astype(np.float32), first.blank, first.truncated | truncated)

    def graph_features(self) -> FeatureGraph:
        from natcat_tf.text.graph_tokenizer import graph_tokenizer, read_texts

        (fast, reader), _ = self.members, self.reader.network  # No graph may build it.
        graph, tokenizer = fast.engine.graph_features(), graph_tokenizer(self.reader.tokenizer)

        def read(texts: Tensor) -> GraphFeatures:
            first = graph.read(texts)
            logits = fast.logits(first)
            shortlist = self.config.shortlist(logits, multi_label=self.multi_label)
            ids, _, truncated = read_texts(tokenizer, self.reader.junk, texts)
            hypotheses = tf.RaggedTensor.from_tensor(
                pad(self.hypotheses), lengths=list(map(len, self.hypotheses))
            )
            second = first._replace(values=self._read(ids, hypotheses, shortlist, first.blank))
            values = self.config.logits(logits, reader.logits(second), shortlist)
            return GraphFeatures(values, first.blank, first.truncated | truncated)

        return FeatureGraph(read, [*graph.modules, tokenizer], graph.notices)

    def graph_scorer(self) -> ScorerGraph:
        from natcat_tf.text.graph_tokenizer import graph_tokenizer, read_texts

        if any(member.head for member in self.members):
            return super().graph_scorer()
        (fast, reader), _ = self.members, self.reader.network
        graph, tokenizer = fast.engine.graph_scorer(), graph_tokenizer(self.reader.tokenizer)

        def read(texts: Tensor, words: Tensor) -> GraphScores:
            first = graph.read(texts, words)
            ids, _, truncated = read_texts(tokenizer, self.reader.junk, texts)
            hypotheses = tokenizer(self.before + words + self.after)

            def logits(rows: Tensor, places: Tensor) -> Tensor:
                picked = fast.calibration(first.logits(rows, places))
                shortlist = self.config.shortlist(picked, multi_label=False)
                own = tf.gather(ids, rows), tf.gather(hypotheses, places)
                second = self._read(*own, shortlist, tf.gather(first.blank, rows))
                return self.config.logits(picked, reader.calibration(second), shortlist)

            return GraphScores(logits, first.blank, first.truncated | truncated)

        vocabularies = [*graph.vocabularies, self.reader.vocabulary(tokenizer)]
        return ScorerGraph(read, [*graph.modules, tokenizer], vocabularies)

    def _read(self, ids: Tensor, hypotheses: Tensor, shortlist: Shortlist, blank: Tensor) -> Tensor:
        """In a graph, the reader's logits [texts, labels], with zeros where it reads nothing."""
        pairs = tf.where(shortlist.read & ~blank[:, None])
        logits = self.reader.graph_pair_logits(
            tf.gather(ids, pairs[:, 0]), tf.gather(hypotheses, pairs[:, 1])
        )
        return tf.tensor_scatter_nd_add(tf.zeros(tf.shape(shortlist.read)), pairs, logits)

"""Several models as one: a label's probability is the mean of those that they give it."""

import functools
import operator
from collections.abc import Mapping, Sequence
from typing import Any, NoReturn, Self

import numpy as np
from tqdm.auto import tqdm

from natcat_tf.models.decision import BLANK_LOGIT, log_sum_exp
from natcat_tf.models.engine import (
    Engine,
    FeatureGraph,
    Features,
    GraphFeatures,
    GraphScores,
    Member,
    ScorerGraph,
)
from natcat_tf.models.kind import Kind, Parts
from natcat_tf.models.scorer import as_scorer, checked_logits
from natcat_tf.system.lazy import tf
from natcat_tf.text.arrays import Tensor, operations
from natcat_tf.text.junk import JunkFinder
from natcat_tf.text.wording import plain_text


class EnsembleConfig(Kind, frozen=True, tag="ensemble"):
    combines = True
    trained_by = None

    def engine(self, parts: Parts) -> EnsembleEngine:
        return EnsembleEngine(parts.members)


def mean_probability(logits: Sequence[Tensor]) -> Tensor:
    """The logit of the mean probability, in logarithms so that sure answers do not tie."""
    ops = operations(logits[0])
    stacked = ops.stack(logits)
    yes, no = (log_sum_exp(-ops.logaddexp(0.0, -each), 0)[0] for each in (stacked, -stacked))
    return yes - no


class CombinedEngine(Engine):
    """Of a kind that has members. Its features are its logits, one for each label."""

    unlabelled: tuple[Member, ...] = ()  # Its members as they came, once it has labels.

    def with_labels(self, labels: Mapping[str, str]) -> Self:
        engine = super().with_labels(labels)
        engine.unlabelled = self.unlabelled or self.members
        engine.members = tuple(member.with_labels(labels) for member in engine.unlabelled)
        return engine


class EnsembleEngine(CombinedEngine):
    def __init__(self, members: Sequence[Member]) -> None:
        self.members, self.combine = tuple(members), mean_probability

    def features(self, texts: Sequence[str], bar: tqdm | None = None) -> Features:
        read = [member.engine.features(texts) for member in self.members]
        if bar is not None:
            bar.update(len(texts))
        logits = [
            each.astype(float) for each in map(Member.logits, self.members, read, strict=False)
        ]
        return Features(mean_probability(logits).astype(np.float32), *_flags(read))

    def graph_features(self) -> FeatureGraph:
        graphs = [member.engine.graph_features() for member in self.members]

        def read(texts: Tensor) -> GraphFeatures:
            read = [graph.read(texts) for graph in graphs]
            logits = list(map(Member.logits, self.members, read, strict=False))
            return GraphFeatures(mean_probability(logits), *_flags(read))

        notices = {name: text for graph in graphs for name, text in graph.notices.items()}
        return FeatureGraph(read, [each for graph in graphs for each in graph.modules], notices)

    def graph_scorer(self) -> ScorerGraph:
        if any(member.head for member in self.members):
            return super().graph_scorer()
        graphs = [member.engine.graph_scorer() for member in self.members]

        def read(texts: Tensor, words: Tensor) -> GraphScores:
            read = [graph.read(texts, words) for graph in graphs]

            def logits(rows: Tensor, places: Tensor) -> Tensor:
                return mean_probability(
                    [
                        tf.where(
                            tf.gather(scores.blank, rows)[:, None],
                            BLANK_LOGIT,
                            m.calibration(scores.logits(rows, places)),
                        )
                        for m, scores in zip(self.members, read, strict=True)
                    ]
                )

            return GraphScores(logits, *_flags(read))

        modules = [each for graph in graphs for each in graph.modules]
        return ScorerGraph(read, modules, [each for g in graphs for each in g.vocabularies])


def _flags(read: Sequence[Features | GraphFeatures | GraphScores]) -> tuple[Tensor, Tensor]:
    """Whether a text is blank to every member, and whether any left its end unread."""
    return (
        functools.reduce(operator.and_, (each.blank for each in read)),
        functools.reduce(operator.or_, (each.truncated for each in read)),
    )


class OutsideEngine(Engine):
    """Of a member that is any object with `score(texts, labels)`."""

    def __init__(self, scorer: Any) -> None:
        self.scorer = scorer

    def features(self, texts: Sequence[str], bar: tqdm | None = None) -> Features:
        logits = checked_logits(
            as_scorer(self.scorer).score(texts, self.labels), texts, self.labels
        )
        blank = np.array(list(map(JunkFinder(), map(plain_text, texts))))
        return Features(logits, blank, np.zeros(len(texts), bool))

    def graph_features(self) -> NoReturn:
        raise ValueError(
            "Expected an ensemble of natcat's own models, since a graph cannot call Python. "
            f"Received one with {self.scorer!r}."
        )

    graph_scorer = graph_features

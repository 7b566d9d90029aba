"""All that a classifier needs of a model: strings in, features out, in Python and as a graph."""

import abc
import copy
import dataclasses
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from tqdm.auto import tqdm

from natcat_tf.models.decision import Calibration, Head
from natcat_tf.models.scorer import check_same_labels
from natcat_tf.text.arrays import Tensor


class Features(NamedTuple):
    values: np.ndarray  # [texts, `Engine.width`], or else one for each label
    blank: np.ndarray  # Or junk, as `text.junk` has it.
    truncated: np.ndarray


class GraphFeatures(NamedTuple):
    values: Tensor
    blank: Tensor
    truncated: Tensor
    outputs: Mapping[str, Tensor] = {}  # What else an export gives for each text.


class FeatureGraph(NamedTuple):
    read: Callable[[Tensor], GraphFeatures]  # From a vector of texts.
    modules: list[Any]  # The `tf.Module`s that own the tables which it looks up.
    notices: Mapping[str, str] = {}  # Licences that go with an export, by their files' names.


class GraphScores(NamedTuple):
    logits: Callable[[Tensor, Tensor], Tensor]  # Uncalibrated, from positions of texts and labels.
    blank: Tensor
    truncated: Tensor


class Vocabulary(NamedTuple):
    """How a network reads labels, so that an export can tell which ones it cannot."""

    tokenize: Callable[[Tensor], Tensor]
    unknown_id: int | None


class ScorerGraph(NamedTuple):
    read: Callable[[Tensor, Tensor], GraphScores]  # From texts, and labels in plain words.
    modules: list[Any]
    vocabularies: list[Vocabulary]


class Engine(abc.ABC):
    """Engines are safe to share between threads. What one cannot do, it refuses by name."""

    width: int | None = None  # Of its features, unless it has one for each label.
    head_type: type[Head] = Head
    members: tuple[Member, ...] = ()
    labels: Mapping[str, str] = {}
    multi_label: bool | None = None  # The mode that its features are for, if not for both.
    # Where its logits follow from its members' alone, so that their cached scores serve it too.
    combine: Callable[[Sequence[Tensor]], Tensor] | None = None

    def with_labels(self, labels: Mapping[str, str]) -> Self:
        """A copy, which shares the weights and the memory, for these names and their words."""
        engine = copy.copy(self)
        engine.labels = dict(labels)
        return engine

    def with_options(self, *, multi_label: bool) -> Self:
        return self

    def head(self) -> Head:
        """The map from `features` to the model's own, uncalibrated logits for its labels."""
        return Head.identity(len(self.labels))

    @abc.abstractmethod
    def features(self, texts: Sequence[str], bar: tqdm | None = None) -> Features:
        """`bar` advances by one for each text."""

    @abc.abstractmethod
    def graph_features(self) -> FeatureGraph:
        """`features` as differentiable graph operations, for an export and for Keras."""

    def graph_scorer(self) -> ScorerGraph:
        """For an export that takes labels with each text."""
        raise ValueError("Expected a model that takes any labels. Received one with its own.")

    def embed(self, texts: Sequence[str], bar: tqdm | None = None) -> Features:
        raise ValueError(
            "Expected a dual encoder, such as e5-natcat. Received a model that gives texts no "
            "vectors of their own."
        )

    def explain(
        self, texts: Sequence[str], bar: tqdm | None = None
    ) -> tuple[Features, list[dict[str, Any]]]:
        """`features`, and what else each text's `Explanation` holds."""
        return self.features(texts, bar), [{} for _ in texts]

    def count_read(self, passages: Sequence[str]) -> int:
        """How many of a text's passages it gets to, before the text is truncated."""
        counts = (member.engine.count_read(passages) for member in self.members)
        return max(counts, default=len(passages))

    @property
    def english_only(self) -> bool:
        return bool(self.members) and all(member.engine.english_only for member in self.members)

    def outputs(self, texts: Sequence[str]) -> Mapping[str, list[str]]:
        """`GraphFeatures.outputs`, in Python."""
        return {}

    def forget(self) -> None:
        """Drops the remembered results, as a benchmark must between runs."""
        for member in self.members:
            member.engine.forget()


@dataclasses.dataclass(frozen=True)
class Member:
    """A model within another. Its logits are calibrated, and each label's own log-odds."""

    engine: Engine
    calibration: Calibration
    head: Head | None = None  # Once it has labels.

    def with_labels(self, labels: Mapping[str, str]) -> Member:
        if self.head:
            check_same_labels(list(self.engine.labels), labels)
            return self
        engine = self.engine.with_labels(labels)
        return Member(engine, self.calibration, self.calibration.applied_to(engine.head()))

    def logits(self, features: Features | GraphFeatures) -> Tensor:
        assert self.head
        return self.head(features.values, features.blank)

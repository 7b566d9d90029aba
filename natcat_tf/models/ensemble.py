"""Several models as one classifier."""

import dataclasses
import functools
import os
import uuid
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NoReturn, cast

import numpy as np
from scipy.special import log_expit, logsumexp
from tqdm.auto import tqdm

from natcat_tf.classifiers.classifier import Classifier
from natcat_tf.engine import Features
from natcat_tf.classifiers.fixed_classifier import FixedClassifier
from natcat_tf.models.decision import Head
from natcat_tf.text.wording import plain_text
from natcat_tf.models.scorer import as_scorer
from natcat_tf.models.scorer import check_same_labels
from natcat_tf.models.scorer import checked_logits
from natcat_tf.storage.ensembles import write_ensemble
from natcat_tf.storage.manifest import Calibration
from natcat_tf.storage.manifest import FixedLabels
from natcat_tf.storage.checksums import digest
from natcat_tf.classifiers.tagging import Reranker


class Ensemble(Classifier):
    """A label's probability is the mean of those that the models give it.

    Args:
        models: classifiers, or anything else with `score(texts, labels)`.

    Example:
        both = Ensemble([zoo.load("e5-natcat"), zoo.load("bert-natcat")])
        both.classify("Oil tops $50 a barrel", ["sports", "business"]).label
    """

    def __init__(self, models: Iterable[Any]) -> None:
        self.models = tuple(models)
        if not self.models or not all(callable(getattr(m, "score", None)) for m in self.models):
            raise TypeError(
                f"Expected one or more models with the method `score`. Received: {self.models}"
            )
        self.members = tuple(as_scorer(_independent(model)) for model in self.models)
        temperatures = [getattr(member, "temperature", 1.0) for member in self.members]
        self.calibration = Calibration(temperature=float(np.mean(temperatures)))
        # A member with no fingerprint may have changed by the next run.
        self._keys = [getattr(m, "fingerprint", None) or uuid.uuid4().hex for m in self.members]
        self.engine: Any = _MeanEngine(self, self.models, {})
        self._fixed = functools.lru_cache(maxsize=4)(self._fix_labels)

    @property
    def fingerprint(self) -> str:
        return digest("ensemble", self._keys)

    def __repr__(self) -> str:
        return f"Ensemble({list(self.models)})"

    @staticmethod
    def combine(logits: Sequence[np.ndarray]) -> np.ndarray:
        """The logit of the mean probability, in logarithms so that sure answers do not tie."""
        stacked = np.stack(logits)
        return logsumexp(log_expit(stacked), axis=0) - logsumexp(log_expit(-stacked), axis=0)

    @functools.cached_property
    def tagger(self) -> Reranker:
        """Reranks the tags of the first model."""
        if not isinstance(first := self.models[0], Classifier):
            raise TypeError(f"Expected the first model to be one that tags. Received: {first!r}")
        retriever = first.tagger.retriever if isinstance(first.tagger, Reranker) else first.tagger
        return Reranker(retriever, self.score)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a new folder that `zoo.load` opens, with a copy of each model."""
        write_ensemble(Path(path), self.models)

    def export(self, path: str | os.PathLike[str]) -> NoReturn:
        raise ValueError("Expected one model to export. Received an ensemble; export each model.")

    def _fix_labels(self, labels: tuple[tuple[str, str], ...]) -> FixedClassifier:
        settings = FixedLabels(
            labels=dict(labels), multi_label=False, threshold=None, temperature=self.temperature
        )
        ones = np.ones(len(labels), np.float32)
        in_order = dict(sorted(labels))
        engine = _MeanEngine(self, [_with_labels(m, in_order) for m in self.models], in_order)
        return FixedEnsemble(cast(Any, None), engine, settings, [], Head(ones, 0 * ones))


def ensemble_of(models: Sequence[Any]) -> Ensemble | FixedClassifier:
    """With the labels and options of the first model that has its own, if any has."""
    own = next((model.settings for model in models if isinstance(model, FixedClassifier)), None)
    if own is None:
        return Ensemble(models)
    options: dict[str, Any] = {"multi_label": own.multi_label, "threshold": own.threshold}
    return Ensemble(models).with_labels(own.labels, **options)


def _independent(model: Any) -> Any:
    """A softmax classifier's logits are each label's own log-odds only with `multi_label`."""
    return model.with_options(multi_label=True) if isinstance(model, FixedClassifier) else model


def _with_labels(model: Any, labels: dict[str, str]) -> Any:
    if isinstance(model, Classifier):
        return model.with_labels(labels)
    if isinstance(model, FixedClassifier):
        check_same_labels(model.labels, labels)
    return _independent(model)


class _MeanEngine:
    """Gives the ensemble's logits as features, as a binary scorer's engine gives its own."""

    embeds = False

    def __init__(self, ensemble: Ensemble, models: Sequence[Any], labels: dict[str, str]) -> None:
        self.ensemble, self.models, self.labels = ensemble, models, labels

    def forget(self) -> None:
        for model in self.models:
            if isinstance(model, Classifier | FixedClassifier):
                model.engine.forget()

    def features(self, texts: Sequence[str], label_ids: object, bar: tqdm) -> Features:
        logits, truncated = [], np.zeros(len(texts), bool)
        for model in self.models:
            if isinstance(model, FixedClassifier):
                values, empty, cut = map(np.concatenate, zip(*model.features(texts), strict=True))
                scores, truncated = model.head(values, empty), truncated | cut
            else:
                scores = as_scorer(model).score(texts, self.labels)
            logits.append(checked_logits(scores, texts, self.labels))
        bar.update(len(texts))
        blank = np.array([not plain_text(text) for text in texts])
        return Features(self.ensemble.combine(logits).astype(np.float32), blank, truncated)


@dataclasses.dataclass(frozen=True, repr=False, eq=False)
class FixedEnsemble(FixedClassifier):
    """What an ensemble's `with_labels` and `adapt` give."""

    engine: Any

    @functools.cached_property
    def fingerprint(self) -> str:
        head = self._encoded_head()
        return digest(self.engine.ensemble.fingerprint, self.settings, self.labels, head)

    def __repr__(self) -> str:
        return f"FixedEnsemble({list(self.engine.ensemble.models)}, labels={self.labels!r:.200})"

    def save(self, path: str | os.PathLike[str]) -> None:
        head = self.head.weights.tolist(), self.head.bias.tolist()
        write_ensemble(Path(path), self.engine.ensemble.models, self.settings, *head)

    def export(self, path: str | os.PathLike[str]) -> Path:
        return self.engine.ensemble.export(path)

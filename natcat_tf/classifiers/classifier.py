"""What `zoo.load` returns: a model that takes its labels with each call."""

import collections
import functools
import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, overload

import numpy as np

from natcat_tf.classifiers import inputs
from natcat_tf.engine import Engine
from natcat_tf.classifiers.fixed_classifier import FixedClassifier
from natcat_tf.classifiers.inputs import Labels
from natcat_tf.classifiers.inputs import Text
from natcat_tf.models.decision import Head
from natcat_tf.classifiers.prediction import Prediction
from natcat_tf.storage.manifest import FixedLabels
from natcat_tf.storage.stored_model import StoredModel
from natcat_tf.storage.checksums import digest
from natcat_tf.classifiers.tagging import Reranker
from natcat_tf.classifiers.tagging import Tagger


class Classifier:
    """Sorts texts into the labels that you name. It is safe to share between threads.

    Labels are a list of names, or a mapping from the name to report to the words to score.

    Example:
        model = zoo.load("e5-natcat")
        model.classify("Oil tops $50 a barrel", ["sports", "business"]).label
        model.classify(texts, {"billing": "invoices and refunds", "bug": "something is broken"})
        model.classify(texts, labels, multi_label=True, threshold=0.3)
    """

    def __init__(
        self, stored: StoredModel, engine: Engine, load_retriever: Callable[[str], Any]
    ) -> None:
        self.stored = stored
        self.engine = engine
        self.calibration = stored.manifest.calibration
        self._load_retriever = load_retriever
        self._fixed = functools.lru_cache(maxsize=4)(self._fix_labels)

    @property
    def temperature(self) -> float:
        """Single-label scores are `softmax(logits / temperature)`."""
        return self.calibration.temperature

    @property
    def fingerprint(self) -> str:
        """Changes whenever a score could."""
        return digest(self.stored.fingerprint, self.calibration)

    def __repr__(self) -> str:
        return f"Classifier({self.stored.manifest.name!r}, version={self.stored.manifest.version})"

    @overload
    def classify(  # type: ignore[overload-overlap]
        self, texts: Text, labels: Labels, *, multi_label: bool = ..., threshold: float | None = ...
    ) -> Prediction: ...
    @overload
    def classify(
        self,
        texts: Iterable[Text],
        labels: Labels | Iterable[Labels],
        *,
        multi_label: bool = ...,
        threshold: float | None = ...,
    ) -> list[Prediction]: ...
    def classify(
        self, texts: Any, labels: Any, *, multi_label: bool = False, threshold: float | None = None
    ) -> Prediction | list[Prediction]:
        """A Prediction for one text, or a list of them, in order, for many.

        Args:
            labels: the labels for all texts, or a list with each text's own.
            multi_label: score each label by itself, so that several or none may pass.
            threshold: the independent probability that a label needs. By default 0.5 with
                `multi_label`, and otherwise none.
        """
        fix = functools.partial(self.with_labels, multi_label=multi_label, threshold=threshold)
        first, labels = inputs.peek(labels)
        if inputs.is_one_text(texts) or not inputs.is_label_set(first):
            return fix(labels).classify(texts)
        texts = list(inputs.iterate_texts(texts))
        rows_by_labels = collections.defaultdict(list)
        for row, own in enumerate(inputs.one_for_each(texts, labels, "list of labels")):
            rows_by_labels[tuple(inputs.describe_labels(own).items())].append(row)
        predictions: dict[int, Prediction] = {}
        for shared, rows in rows_by_labels.items():
            answers = fix(dict(shared)).classify([texts[row] for row in rows])
            predictions.update(zip(rows, answers, strict=True))
        return [predictions[row] for row in range(len(texts))]

    def score(self, texts: Text | Iterable[Text], labels: Labels) -> np.ndarray:
        """Logits [texts, labels]. A logit's sigmoid is the label's independent probability."""
        return self.with_labels(labels).score(texts)

    def with_labels(
        self, labels: Labels, *, multi_label: bool = False, threshold: float | None = None
    ) -> FixedClassifier:
        """A classifier with these labels and options, which can be saved or exported."""
        fixed = self._fixed(tuple(inputs.describe_labels(labels).items()))
        return fixed.with_options(multi_label=multi_label, threshold=threshold)

    def adapt(
        self,
        texts: Iterable[Text],
        labels: Labels,
        *,
        targets: Iterable[Any] | None = None,
        multi_label: bool = False,
        threshold: float | None = None,
    ) -> FixedClassifier:
        """`with_labels`, refined on your own texts.

        Args:
            targets: for each text its label's name, or None where you do not know it. With
                `multi_label`, a list of names, which is empty if none fits.
        """
        from natcat_tf.classifiers.encoded_texts import EncodedTexts  # SciPy is slow to import.

        fixed = self.with_labels(labels, multi_label=multi_label, threshold=threshold)
        return EncodedTexts(fixed, texts, targets).adapted()

    def tag(self, texts: Any, top_k: int = 10) -> Any:
        """The best of NatCat's own categories, as `{category: score}`; a list of them for many."""
        if not isinstance(top_k, int) or top_k < 1:
            raise ValueError(f"Expected top_k to be a whole number from 1. Received: {top_k!r}")
        tags = self.tagger.tag(inputs.iterate_texts(texts), top_k)
        return tags[0] if inputs.is_one_text(texts) else tags

    @functools.cached_property
    def tagger(self) -> Tagger | Reranker:
        if retriever := self.stored.manifest.retriever:
            return Reranker(self._load_retriever(retriever).tagger, self.score)
        return Tagger(self.stored, self.engine)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a folder that `zoo.load` opens. It replaces nothing but an earlier save."""
        self.stored.save_copy(Path(path), self.stored.manifest, {})

    def export(self, path: str | os.PathLike[str]) -> Path:
        """Writes the next version of a SavedModel that takes labels with each text."""
        from natcat_tf.export import export_open

        return export_open(Path(path), self.engine.network, self.calibration)

    def _fix_labels(self, labels: tuple[tuple[str, str], ...]) -> FixedClassifier:
        label_ids = self.engine.tokenize_labels(dict(sorted(labels)))
        raw, calibration = self.engine.head(label_ids), self.calibration
        head = Head(
            calibration.slope * raw.weights, calibration.slope * raw.bias + calibration.bias
        )
        settings = FixedLabels(
            labels=dict(labels), multi_label=False, threshold=None, temperature=self.temperature
        )
        return FixedClassifier(self.stored, self.engine, settings, label_ids, head)

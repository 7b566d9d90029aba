"""What `zoo.load` returns: a model that takes its labels with each call."""

import collections
import functools
import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, overload

import numpy as np

from natcat_tf.classifiers import inputs
from natcat_tf.classifiers.chunks import embed_texts
from natcat_tf.classifiers.encoded_texts import Caching, EncodedTexts, encode
from natcat_tf.classifiers.fixed_classifier import FixedClassifier
from natcat_tf.classifiers.inputs import Labels, Text
from natcat_tf.classifiers.label_tree import LabelTree, ancestors_of
from natcat_tf.classifiers.prediction import Prediction
from natcat_tf.classifiers.questionnaire import Questionnaire, Questions
from natcat_tf.classifiers.tagging import Reranker, Tagger
from natcat_tf.classifiers.topic import Topic
from natcat_tf.models.engine import Engine
from natcat_tf.runtime.opening import open_engine, shared_engine
from natcat_tf.storage import catalogue, saving
from natcat_tf.storage.manifest import FixedLabels
from natcat_tf.storage.names import QUESTIONS
from natcat_tf.storage.stored_model import OutsideScorer, StoredModel
from natcat_tf.system.records import digest

type Pairs = tuple[tuple[str, Any], ...]


class Classifier:
    """Sorts texts into the labels that you name. It is safe to share between threads.

    Labels are a list of names, or a mapping from the name to report to the words to score.
    A name that is mapped to further labels is their group.

    Example:
        model = zoo.load("e5-natcat")
        model.classify("Oil tops $50 a barrel", ["sports", "business"]).label
        model.classify(texts, {"billing": "invoices and refunds", "bug": "something is broken"})
        model.classify(texts, labels, min_score=0.8)
        model.classify(texts, labels, multi_label=True)
    """

    def __init__(self, stored: StoredModel, engine: Engine) -> None:
        self.stored = stored
        self.engine = engine
        self.calibration = stored.manifest.calibration
        self._fixed = functools.lru_cache(maxsize=4)(self._fix_labels)

    @property
    def temperature(self) -> float:
        """Single-label scores are `softmax(logits / temperature)`."""
        return self.calibration.temperature

    @property
    def fingerprint(self) -> str:
        """Changes whenever a score could."""
        passages = self.stored.manifest.passages
        return digest(self.stored.fingerprint, self.calibration, *filter(None, [passages]))

    @property
    def non_commercial(self) -> bool:
        """Whether it uses data whose licence allows nothing else."""
        return self.stored.non_commercial

    @functools.cached_property
    def members(self) -> list[Any]:
        """The models that it combines, if any. Their logits are each label's own log-odds."""
        return [
            stored.scorer
            if isinstance(stored, OutsideScorer)
            else _independent(classifier_of(stored, member.engine))
            for stored, member in zip(self.stored.members, self.engine.members, strict=True)
        ]

    @property
    def combine(self) -> Callable[[Sequence[np.ndarray]], np.ndarray] | None:
        """Gives `score` from that of each of its `members`, where those are enough."""
        return self.engine.combine

    def __getstate__(self) -> StoredModel:
        return self.stored

    def __setstate__(self, stored: StoredModel) -> None:
        Classifier.__init__(self, stored, shared_engine(stored))

    def __deepcopy__(self, _: object = None) -> Classifier:
        return Classifier(self.stored, self.engine)  # Neither ever changes.

    __copy__ = __deepcopy__

    def __repr__(self) -> str:
        return f"Classifier({self.stored.manifest.name!r}, version={self.stored.manifest.version})"

    @overload
    def classify(  # type: ignore[overload-overlap]
        self,
        texts: Text,
        labels: Labels,
        *,
        multi_label: bool = ...,
        min_score: float | None = ...,
        threshold: float | None = ...,
    ) -> Prediction: ...
    @overload
    def classify(
        self,
        texts: Iterable[Text],
        labels: Labels | Iterable[Labels],
        *,
        multi_label: bool = ...,
        min_score: float | None = ...,
        threshold: float | None = ...,
    ) -> list[Prediction]: ...
    def classify(
        self,
        texts: Any,
        labels: Any,
        *,
        multi_label: bool = False,
        min_score: float | None = None,
        threshold: float | None = None,
    ) -> Prediction | list[Prediction]:
        """A Prediction for one text, or a list of them, in order, for many.

        Args:
            labels: the labels for all texts, or a list with each text's own.
            multi_label: score each label by itself, so that several or none may pass.
            min_score: the reported score that a label needs; a text may then get none.
            threshold: the independent probability that a label needs, even where labels compete.
                With `multi_label` or one label, and neither of the two, a label needs 0.5.
        """
        fix = functools.partial(
            self.with_labels, multi_label=multi_label, min_score=min_score, threshold=threshold
        )
        first, labels = inputs.peek(labels)
        if inputs.is_one_text(texts) or not inputs.is_label_set(first):
            return fix(labels).classify(texts)
        texts = list(inputs.iterate_texts(texts))
        rows_by_labels = collections.defaultdict(list)
        for row, own in enumerate(inputs.one_for_each(texts, labels, "list of labels")):
            rows_by_labels[_hashable(own)].append(row)
        predictions: dict[int, Prediction] = {}
        for shared, rows in rows_by_labels.items():
            answers = fix(LabelTree(*map(dict, shared))).classify([texts[row] for row in rows])
            predictions.update(zip(rows, answers, strict=True))
        return [predictions[row] for row in range(len(texts))]

    def score(
        self, texts: Text | Iterable[Text], labels: Labels, *, multi_label: bool = False
    ) -> np.ndarray:
        """Logits [texts, labels]. A logit's sigmoid is the label's independent probability.

        Args:
            multi_label: give those that `classify` then uses, which weigh a text's passages.
        """
        fixed = self.with_labels(labels, multi_label=multi_label)
        return (fixed if multi_label else fixed.on_whole_texts()).score(texts)

    def explain(self, texts: Any, labels: Labels, **options: Any) -> Any:
        """`FixedClassifier.explain`, with the labels and options of `with_labels`."""
        return self.with_labels(labels, **options).explain(texts)

    def embed(self, texts: Text | Iterable[Text]) -> np.ndarray:
        """A dual encoder's unit vectors [texts, width]. A blank text has none, and is an error."""
        return embed_texts(self.engine, texts)

    def with_labels(
        self,
        labels: Labels,
        *,
        multi_label: bool = False,
        min_score: float | None = None,
        threshold: float | None = None,
    ) -> FixedClassifier:
        """A classifier with these labels and options, which can be saved or exported."""
        fixed = self._fixed(*_hashable(labels))
        return fixed.with_options(multi_label=multi_label, min_score=min_score, threshold=threshold)

    def ask(self, texts: Any, questions: Questions, **options: Any) -> Any:
        """`{question: Prediction}` for one text, or a list of them; see `with_questions`."""
        return self.with_questions(questions, **options).ask(texts)

    def with_questions(self, questions: Questions, **options: Any) -> Questionnaire:
        """Several classifiers as one model. A dual encoder reads each text once for them all.

        Args:
            questions: by name, each one's labels; or a statement, for yes or no; or a
                `FixedClassifier` on this model, which keeps its own options.
            **options: those of `with_labels`.
        """
        fix = functools.partial(self.with_labels, **options)
        return Questionnaire.of(questions, self.stored, self.engine, fix)

    def adapt(
        self,
        texts: Iterable[Text],
        labels: Labels,
        *,
        targets: Iterable[Any] | None = None,
        teacher: Any = None,
        multi_label: bool = False,
        min_score: float | None = None,
        threshold: float | None = None,
    ) -> FixedClassifier:
        """`with_labels`, refined on your own texts.

        Args:
            targets: for each text its label's name, or None where you do not know it. With
                `multi_label`, a list of names, which is empty if none fits. Or a one-hot array,
                whose columns follow `labels`.
            teacher: a more accurate classifier, or its name in the zoo, or its folder. It answers
                a few hundred of the texts, and this one learns from that and keeps its speed.
        """
        fixed = self.with_labels(
            labels, multi_label=multi_label, min_score=min_score, threshold=threshold
        )
        return fixed.adapt(texts, fixed.labels, targets=targets, teacher=teacher)

    def discover(
        self, texts: Iterable[Text], labels: Labels | None = None, *, n_labels: int | None = None
    ) -> list[Topic]:
        """Proposes labels for a pile of texts, the largest first.

        Args:
            labels: those that you have already. It then looks only at texts that fit none.
            n_labels: how many to propose. By default it chooses, and calls the rest "other".
        """
        if labels is not None:
            return self.with_labels(labels).discover(texts, n_labels=n_labels)
        from natcat_tf.classifiers.discovering import discover  # scikit-learn is slow to import.

        return discover(self.stored, self.engine, texts, n_labels)

    def encode(self, texts: Iterable[Text], *, cache: Caching = False) -> EncodedTexts:
        """`FixedClassifier.encode`, for a dual encoder, whose features hold for any labels."""
        self.engine.embed([""])
        return encode(self.stored, self.engine, texts, cache=cache)

    def tag(self, texts: Any, top_k: int = 10) -> Any:
        """The best of NatCat's own categories, as `{category: score}`; a list of them for many."""
        top_k = inputs.check_count(top_k, "top_k")
        tags = self.tagger.tag(inputs.iterate_texts(texts), top_k)
        return tags[0] if inputs.is_one_text(texts) else tags

    @functools.cached_property
    def tagger(self) -> Tagger | Reranker:
        """A model that cannot search reranks its retriever's tags, or its first member's."""
        manifest = self.stored.manifest
        if manifest.retriever:  # A name within the zoo, never a path or a URL.
            stored = StoredModel.open(catalogue.find(manifest.retriever))
            first = open_classifier(stored.with_precision(manifest.precision))
        elif self.members:
            first = self.members[0]
        else:
            return Tagger(self.stored, self.engine)
        if not isinstance(first, Classifier):
            raise TypeError(f"Expected the first model to be one that tags. Received: {first!r}")
        retriever = first.tagger.retriever if isinstance(first.tagger, Reranker) else first.tagger
        return Reranker(retriever, self.score)

    def to_stored(self) -> StoredModel:
        """What `save` writes."""
        return self.stored

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a folder that `zoo.load` opens. It replaces nothing but an earlier save."""
        saving.save(self.stored, Path(path))

    def export(self, path: str | os.PathLike[str]) -> Path:
        """Writes the next version of a SavedModel that takes labels with each text."""
        from natcat_tf.export import export_open

        return export_open(Path(path), self.engine, self.calibration, self.stored.manifest.passages)

    def _fix_labels(self, labels: Pairs, ancestors: Pairs) -> FixedClassifier:
        engine = self.engine.with_labels(dict(sorted(labels)))
        settings = FixedLabels(
            labels=dict(labels),
            multi_label=False,
            threshold=None,
            temperature=self.temperature,
            ancestors=dict(ancestors),
            passages=self.stored.manifest.passages,
        )
        head = self.calibration.applied_to(engine.head())
        return FixedClassifier(self.stored, engine, settings, head)


def open_classifier(stored: StoredModel) -> Classifier | FixedClassifier:
    return classifier_of(stored, open_engine(stored))


def classifier_of(stored: StoredModel, engine: Engine) -> Classifier | FixedClassifier:
    """A `FixedClassifier` if the model was saved with labels."""
    if stored.has(QUESTIONS):
        raise ValueError(
            "Expected one classifier; save one of `zoo.load(path).questions` by itself. "
            f"Received several questions: {stored.folder}"
        )
    if stored.manifest.fixed:
        return FixedClassifier.restore(stored, engine)
    return Classifier(stored, engine)


def _hashable(labels: Labels) -> tuple[Pairs, Pairs]:
    described = inputs.describe_labels(labels)
    return tuple(described.items()), tuple(ancestors_of(described).items())


def _independent(model: Classifier | FixedClassifier) -> Classifier | FixedClassifier:
    """A softmax classifier's logits are each label's own log-odds only with `multi_label`."""
    return model.with_options(multi_label=True) if isinstance(model, FixedClassifier) else model

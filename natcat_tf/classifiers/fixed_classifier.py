"""A model with its labels and options settled."""

import copy
import dataclasses
import functools
import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, overload

import numpy as np

from natcat_tf.classifiers import inputs
from natcat_tf.classifiers.chunks import embed_texts, in_chunks
from natcat_tf.classifiers.encoded_texts import Caching, EncodedTexts, encode, is_encoded
from natcat_tf.classifiers.explaining import explanations
from natcat_tf.classifiers.explanation import Explanation
from natcat_tf.classifiers.inputs import Labels, Text
from natcat_tf.classifiers.nesting import nested
from natcat_tf.classifiers.prediction import Prediction
from natcat_tf.classifiers.reading import read_logits
from natcat_tf.classifiers.suspect import Suspect
from natcat_tf.classifiers.topic import Topic
from natcat_tf.models.decision import Head
from natcat_tf.models.engine import Engine, Features
from natcat_tf.models.hierarchy import Hierarchy
from natcat_tf.runtime.opening import shared_engine, with_own_labels
from natcat_tf.storage import saving
from natcat_tf.storage.arrays import encode_head
from natcat_tf.storage.manifest import FixedLabels, Guarantee
from natcat_tf.storage.names import LESSONS
from natcat_tf.storage.stored_model import StoredModel
from natcat_tf.system.lazy import imported_when_used
from natcat_tf.system.records import digest

if TYPE_CHECKING:
    from natcat_tf.classifiers import discovering, learning_steps
    from natcat_tf.learning.lessons import Lessons
else:  # SciPy and scikit-learn are slow to import.
    discovering = imported_when_used("natcat_tf.classifiers.discovering")
    learning_steps = imported_when_used("natcat_tf.classifiers.learning_steps")

RANKED_AT_ONCE = 500  # With more labels, a Prediction ranks its `scores` when they are read.
_UNCHANGED: Any = object()


@dataclasses.dataclass(frozen=True, repr=False, eq=False)
class FixedClassifier:
    """What `Classifier.with_labels` and `Classifier.adapt` give.

    Example:
        news = model.with_labels(["sports", "business"], min_score=0.8)
        news.classify("Oil tops $50 a barrel").label
        news.save("news")

    The labels of `engine` and the columns of `head` follow `sorted_labels`, so that neither ties
    nor rounding depend on the order in which the labels were given.
    """

    stored: StoredModel
    engine: Engine
    settings: FixedLabels
    head: Head

    @classmethod
    def restore(cls, stored: StoredModel, engine: Engine) -> FixedClassifier:
        """Of a model that was saved with labels."""
        assert stored.manifest.fixed
        settings, (engine, head) = stored.manifest.fixed, with_own_labels(stored, engine)
        if stored.has(LESSONS):  # A later round may be saved over the folder.
            stored = stored.with_files({LESSONS: stored.read(LESSONS)})
        return cls(stored, engine, settings, head)

    @property
    def labels(self) -> list[str]:
        return list(self.settings.labels)

    @functools.cached_property
    def sorted_labels(self) -> list[str]:
        return sorted(self.settings.labels)

    @property
    def temperature(self) -> float:
        """Single-label scores are `softmax(logits / temperature)`."""
        return self.settings.temperature

    @property
    def min_score(self) -> float | None:
        """The reported score that a label needs."""
        return self.settings.min_score

    @property
    def guarantee(self) -> Guarantee | None:
        """What `calibrate` showed, until the classifier is adapted or its options are changed."""
        return self.settings.guarantee

    @functools.cached_property
    def lessons(self) -> Lessons:
        return learning_steps.read_lessons(self.to_stored())

    @functools.cached_property
    def fingerprint(self) -> str:
        """Changes whenever an answer could."""
        return digest(self.stored.fingerprint, self.settings, self.labels, encode_head(self.head))

    @property
    def non_commercial(self) -> bool:
        """Whether it uses data whose licence allows nothing else."""
        return self.stored.non_commercial

    def __getstate__(self) -> StoredModel:
        return self.to_stored()

    def __setstate__(self, stored: StoredModel) -> None:
        vars(self).update(vars(self.restore(stored, shared_engine(stored))))

    def __copy__(self) -> FixedClassifier:
        return copy.replace(self)

    def __deepcopy__(self, _: object) -> FixedClassifier:
        """It shares the engine, which never changes."""
        return copy.replace(
            self, settings=copy.deepcopy(self.settings), head=copy.deepcopy(self.head)
        )

    def __repr__(self) -> str:
        return f"FixedClassifier({self.stored.manifest.name!r}, labels={self.labels!r:.200})"

    @overload
    def classify(self, texts: Text) -> Prediction: ...  # type: ignore[overload-overlap]
    @overload
    def classify(self, texts: Iterable[Text]) -> list[Prediction]: ...
    def classify(self, texts: Any) -> Prediction | list[Prediction]:
        """A Prediction for one text, or a list of them, in order, for many."""
        predictions = list(self.classify_lazily(texts))
        return predictions[0] if inputs.is_one_text(texts) else predictions

    def score(self, texts: Text | Iterable[Text]) -> np.ndarray:
        """Logits [texts, labels]. A logit's sigmoid is the label's independent probability."""
        place = {name: column for column, name in enumerate(self.sorted_labels)}
        columns = [place[name] for name in self.labels]
        chunks = [chunk.values[:, columns] for chunk in read_logits(self, texts)]
        return np.concatenate(chunks) if chunks else np.zeros((0, len(columns)), np.float32)

    def embed(self, texts: Text | Iterable[Text]) -> np.ndarray:
        """A dual encoder's unit vectors [texts, width]. A blank text has none, and is an error."""
        return embed_texts(self.engine, texts)

    @overload
    def explain(self, texts: Text) -> Explanation: ...  # type: ignore[overload-overlap]
    @overload
    def explain(self, texts: Iterable[Text]) -> list[Explanation]: ...
    def explain(self, texts: Any) -> Explanation | list[Explanation]:
        """`classify`, with each text's passages, the most decisive first."""
        explained = list(explanations(self, texts))
        return explained[0] if inputs.is_one_text(texts) else explained

    def encode(self, texts: Iterable[Text], *, cache: Caching = False) -> EncodedTexts:
        """Reads texts once. Pass the result in their place, here or to what `adapt` gives.

        Args:
            cache: also keep them on the disk for a week, and use those that are there.
                With `"read"`, only use those.
        """
        return encode(self.stored, self.engine, texts, cache=cache)

    def discover(self, texts: Iterable[Text], *, n_labels: int | None = None) -> list[Topic]:
        """Proposes further labels, for the texts that fit none of its own."""
        return discovering.discover(self.stored, self.engine, texts, n_labels, self)

    def review(self, texts: Iterable[Text], n: int = 30, *, random: bool = False) -> list[int]:
        """The positions of the `n` untaught texts whose answers would teach it most.

        Args:
            random: draw a random sample instead, as `calibrate` needs.
        """
        return learning_steps.review_rows(self, texts, n, random=random)

    def adapt(
        self,
        texts: Iterable[Text],
        labels: Labels | None = None,
        *,
        targets: Iterable[Any] | None = None,
        teacher: Any = None,
    ) -> FixedClassifier:
        """Goes on learning, and keeps every label and what it was taught.

        Args:
            labels: labels to add. Without them, a target may name a new label.
            targets: as in `Classifier.adapt`. An answer for a taught text replaces the old one.
            teacher: as in `Classifier.adapt`.
        """
        return learning_steps.Adapting(self, texts, labels, targets, teacher=teacher).result()

    def calibrate(
        self, texts: Iterable[Text], answers: Iterable[Any], *, accuracy: float = 0.95
    ) -> FixedClassifier:
        """With the lowest `min_score` at which the texts that keep a label are this accurate.

        The answered texts must be a random sample; taught ones are left out. See `guarantee`.
        If they cannot show the accuracy, a ValueError says how many more are needed.
        """
        return learning_steps.calibrated(self, texts, answers, accuracy)

    def audit(self, texts: Iterable[Text], answers: Iterable[Any]) -> list[Suspect]:
        """The positions whose given answer is probably wrong, worst first."""
        return learning_steps.suspects(self, texts, answers)

    def was_taught(self, texts: Any) -> np.ndarray:
        """For each text, whether it was given an answer to learn from."""
        known = texts.pile if isinstance(texts, EncodedTexts) else list(inputs.iterate_texts(texts))
        return learning_steps.was_taught(self.to_stored(), known)

    def with_options(
        self,
        *,
        multi_label: bool = _UNCHANGED,
        min_score: float | None = _UNCHANGED,
        threshold: float | None = _UNCHANGED,
    ) -> FixedClassifier:
        """The same classifier, with the options that are given changed."""
        settings = self.settings
        if multi_label is not _UNCHANGED:
            settings = copy.replace(settings, multi_label=bool(multi_label))
        if min_score is not _UNCHANGED:
            settings = copy.replace(settings, min_score=inputs.check_share(min_score, "min_score"))
        if threshold is not _UNCHANGED:
            settings = copy.replace(settings, threshold=inputs.check_share(threshold, "threshold"))
        if settings != self.settings:
            settings = copy.replace(settings, guarantee=None)
        head = self.head.with_options(multi_label=settings.multi_label)
        engine = self.engine.with_options(multi_label=settings.multi_label)
        return copy.replace(self, settings=settings, head=head, engine=engine)

    def to_stored(self) -> StoredModel:
        """What `save` writes."""
        return self.stored.with_labels(self.settings, self.head)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a folder that `zoo.load` opens. It replaces nothing but an earlier save."""
        saving.save(self.to_stored(), Path(path))

    def export(self, path: str | os.PathLike[str]) -> Path:
        """Writes the next version of a SavedModel for TF Serving, and gives its folder."""
        from natcat_tf.export import export_fixed

        return export_fixed(Path(path), self.engine, self.settings, self.head)

    def to_keras(self, *, train: Literal["head", "adapters", "all"] = "adapters") -> Any:
        """A `keras.Model` from strings to `score`'s logits. `zoo.from_keras` is the way back.

        Args:
            train: the linear head alone; that and new low-rank adapters; or every weight.
        """
        from natcat_tf.classifiers.keras_model import TextClassifier

        network = TextClassifier(train=train)
        network.open(self.to_stored())
        return network

    def features(self, texts: Any) -> Iterator[Features]:
        """What `head` maps to logits, a chunk of texts at a time."""
        return texts.chunks() if self.has_encoded(texts) else in_chunks(self.engine.features, texts)

    def has_encoded(self, texts: object) -> bool:
        return is_encoded(texts, self.stored, self.engine)

    def encode_wholes(self, texts: Sequence[str], *, cache: Caching = False) -> Sequence[str]:
        """`encode`, unless `classify` would read the texts' passages in their place."""
        return texts if self.settings.passage_scoring() else self.encode(texts, cache=cache)

    def on_whole_texts(self) -> FixedClassifier:
        """The same classifier, but one that never scores passages."""
        if not self.settings.passages:
            return self
        return copy.replace(
            self, settings=copy.replace(self.settings, passages=None, guarantee=None)
        )

    def classify_lazily(self, texts: Any) -> Iterator[Prediction]:
        for chunk in read_logits(self, texts):
            yield from self.predictions(chunk)

    @functools.cached_property
    def _hierarchy(self) -> Hierarchy | None:
        return self.settings.hierarchy()

    def predictions(self, features: Features) -> Iterator[Prediction]:
        """For a chunk of `read_logits`."""
        logits = features.values
        flat = self._among_labels(features, logits)
        return nested(flat, logits, self.settings, self._hierarchy) if self._hierarchy else flat

    def _among_labels(self, features: Features, logits: np.ndarray) -> Iterator[Prediction]:
        settings = self.settings
        decision = settings.decide(logits)
        for row, best in enumerate(decision.best.tolist()):
            truncated = bool(features.truncated[row])
            if features.blank[row]:
                yield Prediction(None, None, {}, (), truncated)
                continue
            names, scores, passes = self.sorted_labels, decision.scores[row], decision.passes[row]
            if settings.multi_label:
                columns = np.flatnonzero(passes)
                passing = tuple(names[i] for i in columns[_best_first(logits[row, columns])])
            else:
                passing = (names[best],) if passes[best] else ()
            rank: Any = functools.partial(_ranked, names, logits[row], scores)
            yield Prediction(
                passing[0] if passing else None,
                float(scores[best]),
                rank() if len(names) <= RANKED_AT_ONCE else rank,
                passing,
                truncated,
            )


def _best_first(logits: np.ndarray) -> np.ndarray:
    return np.argsort(-logits, kind="stable")


def _ranked(names: list[str], logits: np.ndarray, scores: np.ndarray) -> dict[str, float]:
    order = _best_first(logits)
    return {names[i]: s for i, s in zip(order.tolist(), scores[order].tolist(), strict=True)}

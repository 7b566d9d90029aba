"""A zoo model as a scikit-learn classifier."""

import copy
from collections.abc import Hashable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from natcat_tf.classifiers import inputs
from natcat_tf.classifiers.one_hot import named_targets
from natcat_tf.storage import catalogue
from natcat_tf.storage.names import LESSONS
from natcat_tf.system.missing import is_missing
from natcat_tf.zoo.handles import Handle
from natcat_tf.zoo.pinning import PinnedModel

if TYPE_CHECKING:
    from natcat_tf.classifiers.fixed_classifier import FixedClassifier
    from natcat_tf.classifiers.prediction import Prediction

UNKNOWN = -1  # scikit-learn's mark for a row with no class.


class NatCatClassifier(ClassifierMixin, BaseEstimator):
    """`fit` adapts a model to your texts, and to whichever of their classes you know.

    Example:
        NatCatClassifier(["sports", "business"]).fit(texts).predict(texts)
        cross_val_score(NatCatClassifier(), texts, names)
        NatCatClassifier({0: "complaint", 1: "praise"}).fit(texts, zeros_and_ones)

    Clones share one loaded model, and a pickle holds the model's handle, not its weights.

    Args:
        labels: a list of names, or a mapping from each string or number to the words to score.
            By default, the classes in `y`, which must then be words.
        model: what `zoo.load` takes.
        min_score: the entry in `predict_proba` that a class needs.
        threshold: the independent probability that a class needs.

    Attributes:
        classes_: the classes, sorted, as in the columns of `predict_proba`.
        no_class_: what `predict` gives for a blank text, or where no class reaches those two:
            `""` among strings, and among numbers -1, or less if that is not below every class.
    """

    # An older pickle has neither.
    min_score: float | None = None
    _lessons: dict[str, bytes] = {}

    def __init__(
        self,
        labels: Iterable[str] | Mapping[Any, str] | None = None,
        *,
        model: Handle = catalogue.DEFAULT_MODEL,
        min_score: float | None = None,
        threshold: float | None = None,
    ) -> None:
        self.labels = labels
        self.model = model
        self.min_score = min_score
        self.threshold = threshold

    def fit(self, X: Any, y: Any = None) -> Self:
        """In `y`, None, NaN, a blank string, or -1 where it is no class, means not known.

        `y` may also number the sorted classes from 0, or be one-hot with their columns.
        """
        targets, words = self._targets_and_words(y)
        pinned = PinnedModel.of(self.model)
        if pinned.has_labels:
            raise ValueError(f"Expected a model that has no labels yet. Received: {pinned.name}")
        fixed = pinned.load().adapt(
            _texts(X),
            {str(key): words[key] for key in words},
            targets=None if targets is None else _names(targets, words),
            min_score=self.min_score,
            threshold=self.threshold,
        )
        self.classes_ = np.array(sorted(words))
        is_text = all(isinstance(key, str) for key in words)
        self.no_class_ = "" if is_text else min(UNKNOWN, min(words) - 1)
        self._pinned, self._settings, self._head = pinned, fixed.settings, fixed.head
        self._lessons = {LESSONS: fixed.stored.read(LESSONS)} if fixed.stored.has(LESSONS) else {}
        self._columns = [str(key) for key in sorted(words)]
        return self

    @property
    def classifier_(self) -> FixedClassifier:
        """What was fitted, to `save` or `export`."""
        check_is_fitted(self)
        fixed = self._pinned.load().with_labels(self._settings.labels)
        stored = fixed.stored.with_files(self._lessons)
        return copy.replace(fixed, stored=stored, settings=self._settings, head=self._head)

    def predict(self, X: Any) -> np.ndarray:
        predictions = self._classify(X)
        classes: dict[str | None, Any] = dict(
            zip(self._columns, self.classes_.tolist(), strict=True)
        )
        return np.array([classes.get(each.label, self.no_class_) for each in predictions])

    def predict_proba(self, X: Any) -> np.ndarray:
        """[texts, classes]. A blank text makes every class as likely as the others."""
        predictions, even = self._classify(X), 1 / len(self.classes_)
        rows = [[each.scores.get(name, even) for name in self._columns] for each in predictions]
        scores = np.array(rows).reshape(-1, len(self._columns))
        # scikit-learn's metrics check the sum more closely than float32 can give it.
        return scores / scores.sum(axis=1, keepdims=True) if len(self._columns) > 1 else scores

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.one_d_array = True, True
        tags.input_tags.two_d_array, tags.target_tags.required = False, False
        return tags

    def _classify(self, X: Any) -> list[Prediction]:
        return self.classifier_.classify(_texts(X))

    def _targets_and_words(self, y: Any) -> tuple[list[Any] | None, dict[Any, str]]:
        if y is None:
            return None, self._words(None)
        if len(getattr(y := _one_column(y), "shape", ())) == 2:
            if self.labels is None:
                raise ValueError("Expected labels for the columns of a one-hot y. Received none.")
            words = self._words(None)
            return list(named_targets(y, sorted(words), multi_label=False)), words
        targets = list(inputs.python_values(y))
        words = self._words(targets)
        known = {each for each in targets if isinstance(each, Hashable) and not _is_unknown(each)}
        # Ensembles and `cross_val_predict` number the sorted classes. Were one absent, the numbers
        # would not tell which.
        if known == set(range(len(words))) != words.keys():
            return targets, {number: words[key] for number, key in enumerate(sorted(words))}
        return targets, words

    def _words(self, targets: list[Any] | None) -> dict[Any, str]:
        if isinstance(self.labels, Mapping):
            return dict(self.labels)
        if self.labels is not None:
            return inputs.describe_labels(self.labels)
        if targets is None:
            raise ValueError("Expected labels, or a y whose classes are words. Received neither.")
        known = [target for target in targets if not _is_unknown(target)]
        for target in known:
            if not isinstance(target, str) or not any(map(str.isalpha, target)):
                raise ValueError(
                    "Expected y's classes to be words, or labels that map each to words, such as "
                    f'{{0: "complaint", 1: "praise"}}. Received the class {target!r:.60}.'
                )
        return inputs.describe_labels(sorted(set(known)))


def _one_column(values: Any) -> Any:
    """A table of one column, as `ColumnTransformer` passes on, counts as that column."""
    is_column = getattr(values, "shape", ())[1:] == (1,)
    return np.asarray(values)[:, 0] if is_column else values


def _texts(X: Any) -> Any:
    if inputs.is_one_text(X):
        raise ValueError(f"Expected X to hold many texts. Received one: {X!r:.60}")
    return _one_column(X)


def _is_unknown(target: Any) -> bool:
    if isinstance(target, str):
        return not target.strip()
    return is_missing(target) or (np.isscalar(target) and target == UNKNOWN)


def _names(targets: list[Any], classes: Iterable[Any]) -> list[str | None]:
    """Each target by its class's name. A column with gaps holds 1.0 for the class 1."""
    names = {key: str(key) for key in classes}
    for row, target in enumerate(targets):
        if not (isinstance(target, Hashable) and target in names) and not _is_unknown(target):
            raise ValueError(
                f"Expected y in row {row} to be one of {list(names)!r:.200}; labels may map each "
                f"class to words. Received: {target!r:.60}"
            )
    return [names.get(target) for target in targets]

"""Classifying a corpus on many machines, with Apache Beam's `RunInference`."""

import inspect
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from natcat_tf.classifiers import inputs
from natcat_tf.classifiers.inputs import Labels, Text
from natcat_tf.storage import catalogue
from natcat_tf.system import extras
from natcat_tf.zoo.handles import Handle
from natcat_tf.zoo.pinning import PinnedModel

extras.require("apache_beam", "beam")

from apache_beam.ml.inference.base import ModelHandler, PredictionResult  # noqa: E402

if TYPE_CHECKING:
    from natcat_tf.classifiers.fixed_classifier import FixedClassifier


class ClassifierHandler(ModelHandler[Text, PredictionResult, Any]):
    """Turns each text into a `PredictionResult`, whose `inference` is its `Prediction`.

    Example:
        texts | RunInference(ClassifierHandler("e5-natcat", ["sports", "business"]))
        ids_and_texts | RunInference(KeyedModelHandler(ClassifierHandler("hf://me/news")))

    Args:
        model: a handle that both this machine and the workers can reach. It is pinned now, so a
            worker that finds other weights under it fails instead of mixing two models' answers.
        labels: None for a classifier that was saved with its own.
        multi_label, min_score, threshold: as in `classify`. None keeps a saved classifier's own.
        **batching: `ModelHandler`'s options, such as `max_batch_duration_secs`.
    """

    def __init__(
        self,
        model: Handle = catalogue.DEFAULT_MODEL,
        labels: Labels | None = None,
        *,
        multi_label: bool | None = None,
        min_score: float | None = None,
        threshold: float | None = None,
        **batching: Any,
    ) -> None:
        known = {*inspect.signature(ModelHandler.__init__).parameters, "env_vars"}
        if unknown := batching.keys() - known:  # Beam would ignore a mistyped threshold.
            raise TypeError(f"Expected options of ModelHandler. Received: {sorted(unknown)}")
        # The model groups texts by length, which needs more of them than Beam starts with.
        largest = batching.setdefault(
            "max_batch_size", max(1_024, batching.get("min_batch_size", 1))
        )
        batching.setdefault("min_batch_size", min(64, largest))
        super().__init__(**batching)
        self.pinned = PinnedModel.of(model)
        if self.pinned.has_labels != (labels is None):
            wanted = "no labels, as it has its own" if self.pinned.has_labels else "labels"
            raise ValueError(
                f"For {self.pinned.name}, expected {wanted}. Received: {labels!r:.200}"
            )
        self.labels = None if labels is None else inputs.describe_labels(labels)
        options = {
            "multi_label": multi_label,
            "min_score": inputs.check_share(min_score, "min_score"),
            "threshold": inputs.check_share(threshold, "threshold"),
        }
        self.options = {name: value for name, value in options.items() if value is not None}

    def load_model(self) -> FixedClassifier:
        model = self.pinned.load()
        fixed = model if self.labels is None else model.with_labels(self.labels)
        return fixed.with_options(**self.options)

    def run_inference(
        self, batch: Sequence[Text], model: Any, inference_args: dict[str, Any] | None = None
    ) -> Iterable[PredictionResult]:
        answers = zip(batch, model.classify(list(batch)), strict=True)
        return [PredictionResult(text, answer, self.pinned.name) for text, answer in answers]

    def validate_inference_args(self, inference_args: dict[str, Any] | None) -> None:
        if inference_args:
            raise ValueError(
                f"Expected options to be given to ClassifierHandler. Received: {inference_args}"
            )

    def update_model_path(self, model_path: str | None = None) -> None:
        if model_path:  # Beam's default would go on with the old model and say nothing.
            raise ValueError(f"Expected one model for the whole job. Received: {model_path}")

    def get_metrics_namespace(self) -> str:
        return "natcat"

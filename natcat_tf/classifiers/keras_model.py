"""A classifier as a Keras model. It is imported with Keras, so it loads the rest only when used."""

import types
from pathlib import Path
from typing import TYPE_CHECKING, Any

import keras

from natcat_tf.system.lazy import tf

if TYPE_CHECKING:
    from natcat_tf.classifiers.fine_tuning import FineTuning
    from natcat_tf.storage.stored_model import StoredModel

ASSET = "classifier"


@keras.saving.register_keras_serializable(package="natcat_tf")
class TextClassifier(keras.Model):
    """Maps strings [texts] to logits [texts, labels]. `FixedClassifier.to_keras` makes one.

    A `.keras` file holds the classifier that it began as, and all its weights as they are now.

    Attributes:
        labels: the name of each column of logits, and so of each class number.
    """

    def __init__(self, *, train: str, **options: Any) -> None:
        if keras.backend.backend() != "tensorflow":
            raise ValueError(
                "Expected KERAS_BACKEND=tensorflow, the one backend that has strings. "
                f"Received: {keras.backend.backend()}"
            )
        super().__init__(**options | {"dtype": "float32"})
        self.train = train
        self.supports_jit = False  # XLA has no strings either.
        self._compile_when_loaded: Any = None

    def open(self, stored: StoredModel) -> None:
        """Makes the weights, from a model that has labels."""
        from natcat_tf.classifiers.fine_tuning import FineTuning

        self.tuning: FineTuning = FineTuning(stored, self.train)
        self.networks = [network.layer for network in self.tuning.networks]
        self.head = self.tuning.head_layer
        self.text_modules = self.tuning.graph.modules  # So that a SavedModel has their tables.
        self.built = True

    @property
    def labels(self) -> list[str]:
        return self.tuning.labels

    def call(self, texts: Any) -> Any:
        # Rewriting all that it calls would only make the first step slow.
        return tf.autograph.experimental.do_not_convert(self.tuning.logits)(texts)

    def compute_output_spec(self, texts: Any) -> keras.KerasTensor:
        return keras.KerasTensor((texts.shape[0], len(self.labels)))

    def _maybe_symbolic_build(self, iterator: Any = None, data_batch: Any = None) -> None:
        """To learn a batch's shape, Keras would average the devices' parts of it, strings too.

        The method is private, so a test on two devices holds Keras to it.
        """
        strategy = self.distribute_strategy
        if iterator is not None and strategy.num_replicas_in_sync > 1:
            *_, batches = next(iter(iterator))
            iterator, data_batch = None, strategy.experimental_local_results(next(batches))[0]
        super()._maybe_symbolic_build(iterator=iterator, data_batch=data_batch)

    def get_config(self) -> dict[str, Any]:
        return {"train": self.train, "name": self.name}

    def save_assets(self, dir_path: str) -> None:
        from natcat_tf.storage import saving

        saving.save(self.tuning.stored, Path(dir_path, ASSET))

    def load_assets(self, dir_path: str) -> None:
        """Keras calls it before it loads the layers' weights, and then deletes the folder."""
        from natcat_tf.storage.stored_model import StoredModel

        if not self.built:
            self.open(StoredModel.open(Path(dir_path, ASSET)).in_memory())
        if self._compile_when_loaded:
            self.compile_from_config(self._compile_when_loaded.config)
            self._compile_when_loaded = None

    def build_from_config(self, config: Any) -> None:
        """`load_assets` builds it."""

    def compile_from_config(self, config: dict[str, Any]) -> None:
        if self.built:
            super().compile_from_config(config)
        else:  # The optimizer's state needs the weights. Keras would track and wrap a bare dict.
            self._compile_when_loaded = types.SimpleNamespace(config=config)

"""e5-base-v2 in TensorFlow graphs: our fixed-label SavedModel, and stock KerasHub."""

import functools
import shutil

import numpy as np
import tensorflow as tf
import tensorflow_text  # noqa: F401  The SavedModel needs its operations.
from tokenizers import Padding

from benchmarks.checkpoints import E5_BASE, E5_PROMPT, snapshot
from benchmarks.cutting import read_tokenizer
from benchmarks.places import export_folder
from benchmarks.runner import Classify, Runner, Score, batches, by_length
from benchmarks.systems import System
from benchmarks.workload import BASE, read_workload


class _OnE5(Runner):
    def __init__(self) -> None:
        self.folder = snapshot(E5_BASE)
        self.tokenizer = read_tokenizer(self.folder)

    def tokens(self, text: str, labels: list[str]) -> int:
        return len(self.tokenizer.encode(E5_PROMPT + text))


class SavedModel(_OnE5):
    """Raw strings in, labels out. It has the base cell's labels and no others."""

    def __init__(self, system: System) -> None:
        super().__init__()
        folder = export_folder(system)
        if not (folder / "1").exists():
            from natcat_tf import zoo

            shutil.rmtree(folder.parent, ignore_errors=True)
            zoo.load(system.model).with_labels(read_workload().labels[BASE.labels]).export(folder)
        self.loaded = tf.saved_model.load(str(folder / "1"))

    def classifier(self, labels: list[str]) -> Classify:
        serve = self.loaded.signatures["serving_default"]
        return lambda texts: serve(text=tf.constant(texts))["label"].numpy()


class StockBackbone(_OnE5):
    """It gets sorted batches of ids from `tokenizers`, so it pays for no tokenizer in a graph."""

    batch_sizes = (4, 8, 16, 32)

    def __init__(self, system: System) -> None:
        import keras_hub

        super().__init__()
        backbone = keras_hub.models.Backbone.from_preset(str(self.folder))

        @tf.function(input_signature=[tf.TensorSpec([None, None], tf.int32)] * 2)
        def embed(ids: tf.Tensor, mask: tf.Tensor) -> tf.Tensor:
            inputs = {"token_ids": ids, "padding_mask": mask, "segment_ids": tf.zeros_like(ids)}
            states = backbone(inputs)["sequence_output"] * tf.cast(mask, tf.float32)[..., None]
            return tf.math.l2_normalize(tf.reduce_sum(states, axis=1), axis=1)

        self._embed = embed

    def scorer(self, labels: list[str], multi_label: bool = False) -> Score:
        vectors = self._vectors(labels).T
        return functools.partial(by_length, lambda texts: self._vectors(texts) @ vectors)

    def _vectors(self, texts: list[str]) -> np.ndarray:
        parts = []
        for batch in batches([E5_PROMPT + text for text in texts], self.batch_size):
            rows = self.tokenizer.encode_batch(batch, padding=Padding())
            ids, mask = np.array([(row.ids, row.attention_mask) for row in rows]).swapaxes(0, 1)
            parts.append(self._embed(ids.astype(np.int32), mask.astype(np.int32)).numpy())
        return np.concatenate(parts)

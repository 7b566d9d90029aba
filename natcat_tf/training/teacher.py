"""A dual encoder whose scores another model learns from."""

import functools
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import cast

import numpy as np
import safetensors.numpy
import tensorflow as tf
from filelock import FileLock
from tqdm.auto import tqdm

from natcat_tf.models.decision import Calibration
from natcat_tf.models.dual_encoder import DualEncoderConfig, DualEncoderEngine
from natcat_tf.models.network import Runtime
from natcat_tf.runtime.opening import open_runtime
from natcat_tf.runtime.tensorflow_runtime import TensorFlowRuntime
from natcat_tf.system.cache import cache_dir
from natcat_tf.system.records import digest
from natcat_tf.system.replacing import replace_file
from natcat_tf.training.recipe import Recipe
from natcat_tf.zoo.handles import resolve

ROWS_PER_FILE = 2_000


class Teacher:
    """Its vectors are cached, so a resumed run, or another student, does not compute them again."""

    def __init__(self, load: Callable[[], Runtime], calibration: Calibration, key: str) -> None:
        self._load, self.calibration, self.key = load, calibration, key

    @functools.cached_property
    def engine(self) -> DualEncoderEngine:
        return DualEncoderEngine(self._load())

    def text_vectors(self, texts: Sequence[str], max_tokens: int) -> np.ndarray:
        rows = [ids[:max_tokens] for ids in self.engine.tokenizer(texts)]
        return self._cached("texts", rows, self.engine.values)

    def label_vectors(self, labels: Sequence[str]) -> np.ndarray:
        rows = self.engine.tokenize_labels(labels)
        return self._cached("labels", rows, self.engine.label_vectors)

    def logits(self, texts: np.ndarray, labels: np.ndarray) -> np.ndarray:
        raw = self.engine.vector_head(labels)(texts, np.zeros(len(texts), bool))
        return self.calibration.slope * raw + self.calibration.bias

    def raw_logits(
        self, texts: Sequence[str], max_tokens: int, labels: Sequence[str]
    ) -> np.ndarray:
        """For one batch, whose labels are drawn anew each time, so that files would not help."""
        engine = self.engine
        vectors = engine.values([ids[:max_tokens] for ids in engine.tokenizer(texts)])
        head = engine.vector_head(engine.label_vectors(engine.tokenize_labels(labels)))
        return head(vectors, np.zeros(len(texts), bool))

    def _cached(self, kind: str, rows: list[list[int]], embed: Callable) -> np.ndarray:
        parts = []
        with tqdm(total=len(rows), desc="Teacher", unit=f" {kind}", delay=3) as bar:
            for start in range(0, len(rows), ROWS_PER_FILE):
                chunk = rows[start : start + ROWS_PER_FILE]
                path = cache_dir("teacher") / f"{digest(self.key, kind, chunk)}.safetensors"
                with FileLock(path.with_suffix(".lock")):
                    if not path.exists():
                        with replace_file(path) as new:
                            safetensors.numpy.save_file({"vectors": embed(chunk)}, new)
                parts.append(safetensors.numpy.load_file(path)["vectors"])
                bar.update(len(chunk))
        return np.concatenate(parts)


def find_teacher(
    recipe: Recipe, backbone: Path, backbone_key: str, precision: str
) -> Teacher | None:
    handle = recipe.training.teacher
    if handle is None:
        return None
    stored = None if handle == "backbone" else resolve(handle)
    config = cast(DualEncoderConfig, stored.manifest.network if stored else recipe.network)
    if not config.embeds:
        raise ValueError(f"Expected a dual encoder as the teacher. Received: {handle}")
    if stored is None:
        whole = DualEncoderConfig(  # A student's backbone teaches with all its blocks.
            text_prompt=config.text_prompt, label_prompt=config.label_prompt, scale=config.scale
        )
        build = functools.partial(whole.build, backbone, dtype=precision)
        key = digest(whole, backbone_key, precision)
        return Teacher(lambda: TensorFlowRuntime(build()), Calibration(), key)
    # Rounding errs far less than a student does, and saves most of the wait.
    rounds = (recipe.student or recipe.training.imitation) and not tf.config.list_logical_devices(
        "GPU"
    )
    model = stored.with_precision("int8" if rounds else "float32")
    return Teacher(
        lambda: (
            open_runtime(model) if rounds else TensorFlowRuntime(model.network(dtype=precision))
        ),
        model.manifest.calibration,
        digest(model.fingerprint, model.manifest.calibration, precision),
    )

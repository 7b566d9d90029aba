"""Tags for a text when no labels are given (the NatCat paper's Table 1)."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import cast

import numpy as np
import safetensors.numpy
from filelock import FileLock

from natcat_tf.models.decision import sigmoid
from natcat_tf.models.dual_encoder import DualEncoderEngine
from natcat_tf.models.engine import Engine
from natcat_tf.storage.names import CATEGORIES
from natcat_tf.storage.stored_model import StoredModel
from natcat_tf.system.cache import cache_dir
from natcat_tf.system.records import digest
from natcat_tf.system.replacing import replace_file

type Tags = dict[str, float]

# Cosines favour rare, narrow names. This much of the log of a category's frequency evens that out.
FREQUENCY_WEIGHT = 0.5
RERANKED = 30
TEXTS_PER_CHUNK = 256


class Tagger:
    """Searches the categories that a dual encoder was trained with."""

    def __init__(self, stored: StoredModel, engine: Engine) -> None:
        if not (stored.has(CATEGORIES) and stored.manifest.network.embeds):
            raise ValueError(
                "Expected a model that has categories to tag with, such as e5-natcat. "
                f"Received: {stored.manifest.name}"
            )
        lines = stored.read(CATEGORIES).decode().rstrip("\n").split("\n")
        self.names, counts = zip(*(line.split("\t") for line in lines), strict=True)
        self.engine = cast(DualEncoderEngine, engine)
        self.calibration = stored.manifest.calibration
        self.prior = FREQUENCY_WEIGHT * np.log(np.array(counts, np.float32))
        self.index = self._index(digest(stored.fingerprint, stored.manifest.checksums[CATEGORIES]))

    def _index(self, key: str) -> dict[str, np.ndarray]:
        path = cache_dir("tags") / f"{key}.safetensors"
        with FileLock(path.with_suffix(".lock")):
            if not path.exists():
                ids = self.engine.tokenize_labels(self.names)
                head = self.engine.vector_head(self.engine.label_vectors(ids))
                arrays = {"weights": np.ascontiguousarray(head.weights), "bias": head.bias}
                with replace_file(path) as new:
                    safetensors.numpy.save_file(arrays, new)
        return safetensors.numpy.load_file(path)

    def tag(self, texts: Iterator[str], top_k: int) -> list[Tags]:
        tags = []
        for chunk in itertools.batched(texts, TEXTS_PER_CHUNK, strict=False):
            vectors, blank, _ = self.engine.embed(chunk)
            raw = vectors @ self.index["weights"] + self.index["bias"] + self.prior
            logits = self.calibration.slope * raw + self.calibration.bias
            for row, empty in zip(logits, blank, strict=True):
                tags.append({} if empty else _best(self.names, row, top_k))
        return tags


class Reranker:
    """A binary scorer's own order for what a dual encoder retrieves."""

    def __init__(self, retriever: Tagger, score: Callable[[str, list[str]], np.ndarray]) -> None:
        self.retriever = retriever
        self.score = score

    def tag(self, texts: Iterator[str], top_k: int) -> list[Tags]:
        return [self._tag(text, top_k) for text in texts]

    def _tag(self, text: str, top_k: int) -> Tags:
        names = list(self.retriever.tag(iter([text]), max(RERANKED, 2 * top_k))[0])
        if not names:
            return {}
        return _best(names, self.score(text, names)[0], top_k)


def _best(names: Sequence[str], logits: np.ndarray, top_k: int) -> Tags:
    lowest = np.partition(logits, -min(top_k, len(logits)))[-top_k:][0]
    columns = np.flatnonzero(logits >= lowest)
    columns = columns[np.argsort(-logits[columns], kind="stable")[:top_k]]
    return dict(
        zip((names[i] for i in columns.tolist()), sigmoid(logits[columns]).tolist(), strict=True)
    )

"""Texts that a model has read, so that it need not read them again."""

import functools
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from natcat_tf import __version__
from natcat_tf.classifiers import inputs
from natcat_tf.classifiers.chunks import TEXTS_PER_CHUNK, in_chunks
from natcat_tf.models.engine import Engine, Features
from natcat_tf.runtime.feature_cache import FeatureCache
from natcat_tf.storage.stored_model import StoredModel
from natcat_tf.system.records import digest

if TYPE_CHECKING:
    from natcat_tf.learning.pile import Pile

type Caching = bool | Literal["read"]


class EncodedTexts(Sequence[str]):
    """What `encode` gives: a sequence of the texts, which any method takes in their place.

    Classifiers on the same model use its features. Others just read the texts.
    """

    def __init__(self, texts: list[str], features: Features, key: str) -> None:
        self.texts, self.features, self.key = texts, features, key

    def __len__(self) -> int:
        return len(self.texts)

    def __getitem__(self, index: Any) -> Any:
        return self.texts[index]

    def __iter__(self) -> Iterator[str]:
        return iter(self.texts)

    def __repr__(self) -> str:
        return f"EncodedTexts({len(self):,} texts)"

    def take(self, rows: list[int]) -> EncodedTexts:
        features = Features(*(part[rows] for part in self.features))
        return EncodedTexts([self.texts[row] for row in rows], features, self.key)

    def chunks(self) -> Iterator[Features]:
        for first in range(0, len(self), TEXTS_PER_CHUNK):
            yield Features(*(part[first : first + TEXTS_PER_CHUNK] for part in self.features))

    @functools.cached_property
    def pile(self) -> Pile:
        from natcat_tf.learning.pile import Pile, text_keys  # SciPy is slow to import.

        return Pile(self.features.values, text_keys(self.texts), self.features.blank)


def features_key(stored: StoredModel, engine: Engine) -> str:
    """Changes whenever a text's features could. A scorer's depend on its labels."""
    labels = [] if engine.width else list(engine.labels.values())
    return digest(__version__, stored.fingerprint, labels, engine.multi_label)


def is_encoded(texts: object, stored: StoredModel, engine: Engine) -> bool:
    return isinstance(texts, EncodedTexts) and texts.key == features_key(stored, engine)


def encode(
    stored: StoredModel, engine: Engine, texts: Any, *, cache: Caching = False
) -> EncodedTexts:
    if is_encoded(texts, stored, engine):
        return texts
    key, texts = features_key(stored, engine), list(inputs.iterate_texts(texts))
    # Filled in place, as joining the chunks would need twice the memory.
    values = np.empty((len(texts), engine.width or len(engine.labels)), np.float32)
    encoded = EncodedTexts(texts, Features(values, *np.empty((2, len(texts)), bool)), key)
    read = FeatureCache(engine.features, key, keep=cache != "read") if cache else engine.features
    for chunk, room in zip(in_chunks(read, texts), encoded.chunks(), strict=True):
        for part, place in zip(chunk, room, strict=True):
            place[:] = part
    return encoded

"""A user's texts through an engine, a chunk at a time."""

import itertools
import operator
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from tqdm.auto import tqdm

from natcat_tf.classifiers import inputs
from natcat_tf.models.engine import Engine
from natcat_tf.system.progress import progress_bar

TEXTS_PER_CHUNK = 1_024


def in_chunks[Result](
    read: Callable[[Sequence[str], tqdm], Result], texts: Any
) -> Iterator[Result]:
    total = 1 if inputs.is_one_text(texts) else operator.length_hint(texts)
    with progress_bar("texts", total or None) as bar:
        for chunk in itertools.batched(inputs.iterate_texts(texts), TEXTS_PER_CHUNK, strict=False):
            yield read(list(chunk), bar)


def embed_texts(engine: Engine, texts: Any) -> np.ndarray:
    vectors = [engine.embed([""]).values[:0]]  # It has the width, even if there are no texts.
    for features in in_chunks(engine.embed, texts):
        values = features.values
        if (blank := ~values.any(axis=1)).any():  # Junk gets no label, but it has a vector.
            row = sum(map(len, vectors)) + int(blank.argmax())
            raise ValueError(f"Expected texts with words to embed. Received a blank in row {row}.")
        vectors.append(values)
    return np.concatenate(vectors)

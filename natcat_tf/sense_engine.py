"""Runs the sense-fusion model on strings."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import tensorflow as tf
from tqdm.auto import tqdm

from natcat_tf.engine import Features
from natcat_tf.senses.gloss_vectors import GlossVectors
from natcat_tf.models import sense_batches
from natcat_tf.models.sense_fusion import SenseFusion
from natcat_tf.text.tokenizer import PAD
from natcat_tf.text.tokenizer import pad
from natcat_tf.text.wording import MAX_TEXT_CHARACTERS
from natcat_tf.text.wording import plain_text
from natcat_tf.senses import Disambiguation
from natcat_tf.senses.finder import SenseFinder

TEXTS_PER_CALL = 128  # A few seconds of work, so that progress moves and Ctrl-C is heard.
_ROWS = tf.TensorSpec([None, None], tf.int32)


class Inputs(NamedTuple):
    """Texts as the network takes them."""

    ids: np.ndarray  # [texts, tokens], padded
    truncated: np.ndarray
    senses: np.ndarray  # [texts, senses], padded row numbers of `glosses`
    glosses: np.ndarray


class SenseEngine:
    def __init__(self, network: SenseFusion, finder: SenseFinder, vectors: GlossVectors) -> None:
        self.network, self.finder, self.vectors = network, finder, vectors
        self._graph = tf.function(
            lambda ids, *senses: sense_batches.text_vectors(
                network, tf.RaggedTensor.from_tensor(ids, padding=PAD), *senses
            ),
            [_ROWS, _ROWS, tf.TensorSpec([None, vectors.hidden], tf.float16)],
            autograph=False,
        )

    def forget(self) -> None:
        """Nothing to do: it remembers glosses, of which there are only so many, and no text."""

    def features(self, texts: Sequence[str], _: object, bar: tqdm | None = None) -> Features:
        return self.run(self.inputs(texts), bar)[0]

    def find(self, text: str) -> Disambiguation:
        return self.finder(text[:MAX_TEXT_CHARACTERS])

    def inputs(
        self, texts: Sequence[str], glosses: Sequence[Sequence[str]] | None = None
    ) -> Inputs:
        """`glosses` are each text's, where they have been found already."""
        limit, ids, truncated, found = self.network.text_tokens, [], [], []
        starts = range(0, len(texts), TEXTS_PER_CALL)
        for start in tqdm(starts, "Reading texts", leave=False, delay=3, disable=None):
            chunk = texts[start : start + TEXTS_PER_CALL]
            rows = self.network.tokenizer([plain_text(t[:MAX_TEXT_CHARACTERS]) for t in chunk])
            for text, row in zip(chunk, rows, strict=True):
                ids.append(row[:limit])
                truncated.append(len(row) > limit or len(text) > MAX_TEXT_CHARACTERS)
                if glosses is None:
                    found.append([sense.gloss for sense in self.find(text).senses])
        table = self.vectors.table(glosses or found, self.finder.limit)
        return Inputs(pad(ids, 1), np.array(truncated), *table)

    def run(self, inputs: Inputs, bar: tqdm | None = None) -> tuple[Features, np.ndarray]:
        """The texts' features, and the attention [texts, senses] that each sense got."""
        lengths = (inputs.ids != PAD).sum(axis=1)
        values = np.zeros((len(lengths), self.vectors.hidden), np.float32)
        attention = np.zeros(inputs.senses.shape, np.float32)
        order, glosses = np.argsort(-lengths, kind="stable"), tf.constant(inputs.glosses)
        for start in range(0, len(order), TEXTS_PER_CALL):
            rows = order[start : start + TEXTS_PER_CALL]
            values[rows], attention[rows] = self._graph(
                inputs.ids[rows], inputs.senses[rows], glosses
            )
            if bar is not None:
                bar.update(len(rows))
        return Features(values, lengths == 0, inputs.truncated), attention

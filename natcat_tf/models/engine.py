"""Runs a network on strings: tokenizes, shows progress, and remembers recent results."""

import hashlib
import itertools
import threading
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

import cachetools
import numpy as np
from tqdm.auto import tqdm

from natcat_tf.models.decision import Head
from natcat_tf.text.windows import MAX_LABEL_TOKENS
from natcat_tf.text.windows import MAX_TEXT_TOKENS
from natcat_tf.text.wording import MAX_TEXT_CHARACTERS
from natcat_tf.text.wording import plain_label
from natcat_tf.text.wording import plain_text
from natcat_tf.runtime.interface import Ids
from natcat_tf.runtime.interface import Runtime

if TYPE_CHECKING:
    from natcat_tf.models.network import Network

TOKENS_PER_CALL = 8_192  # A few seconds of work, so that progress moves and Ctrl-C is heard.
MEMORY_BYTES = 64 * 2**20


class Features(NamedTuple):
    values: np.ndarray  # [texts, features]: a dual encoder's vectors, or a scorer's raw logits
    blank: np.ndarray
    truncated: np.ndarray


class Engine:
    def __init__(self, runtime: Runtime) -> None:
        self.runtime, self.tokenizer, self.traits = runtime, runtime.tokenizer, runtime.traits
        self.embeds = self.traits.layout == "dual"
        self._memory: cachetools.LRUCache[bytes, np.ndarray] = cachetools.LRUCache(
            MEMORY_BYTES, getsizeof=lambda row: row.nbytes + 400
        )
        self._lock = threading.Lock()

    @property
    def network(self) -> "Network":
        """The Keras model. Asking for it may start TensorFlow."""
        return self.runtime.network

    def label_ids(self, words: Sequence[str]) -> list[Ids]:
        return self.tokenizer([self.traits.label_prefix + label for label in words])

    def forget(self) -> None:
        """Drops the remembered results, as a benchmark must between runs."""
        with self._lock:
            self._memory.clear()

    def tokenize_labels(self, labels: Mapping[str, str]) -> list[Ids]:
        """Each label's ids. Labels that the network could not read or tell apart are errors."""
        rows = self.label_ids([plain_label(words) for words in labels.values()])
        (nothing,) = self.label_ids([""])
        named: dict[tuple[int, ...], str] = {}
        for name, ids in zip(labels, rows, strict=True):
            if ids == nothing or set(ids) == {self.tokenizer.unknown_id}:
                raise ValueError(
                    "Expected a label with words that the model knows; give a mapping from its "
                    f"name to such words. Received: {name!r}"
                )
            if len(ids) > MAX_LABEL_TOKENS:
                raise ValueError(
                    f"Expected a label of at most {MAX_LABEL_TOKENS} tokens. "
                    f"Received {len(ids)} for {name!r:.60}."
                )
            if (twin := named.setdefault(tuple(ids), name)) != name:
                raise ValueError(
                    "Expected labels that the model can tell apart; give a mapping from each name "
                    f"to its own words. Received two that read the same: {twin!r} and {name!r}"
                )
        return rows

    def text_vectors(self, text_ids: Sequence[Ids], bar: tqdm | None = None) -> np.ndarray:
        progress = "texts" if bar is None else bar
        return self._rows(self.runtime.text_vectors, text_ids, b"text", progress)

    def label_vectors(self, label_ids: Sequence[Ids]) -> np.ndarray:
        return self._rows(self.runtime.label_vectors, label_ids, b"label", "labels")

    def head(self, label_ids: Sequence[Ids]) -> Head:
        """The map from `features` to the network's own, uncalibrated logits."""
        if self.embeds:
            return self.vector_head(self.label_vectors(label_ids))
        return Head(np.ones(len(label_ids), np.float32), np.zeros(len(label_ids), np.float32))

    def vector_head(self, labels: np.ndarray) -> Head:
        scale, even_cosine = self.traits.scale, self.traits.even_cosine
        bias = np.full(len(labels), -scale * even_cosine, np.float32)
        return Head(np.ascontiguousarray(scale * labels.T), bias)

    def features(
        self, texts: Sequence[str], label_ids: Sequence[Ids], bar: tqdm | None = None
    ) -> Features:
        rows = self.tokenizer([plain_text(text[:MAX_TEXT_CHARACTERS]) for text in texts])
        truncated = [
            len(text) > MAX_TEXT_CHARACTERS or len(ids) > MAX_TEXT_TOKENS
            for text, ids in zip(texts, rows, strict=True)
        ]
        if self.embeds:
            values = self.text_vectors(rows, bar)
        else:
            values = self._rows(
                lambda ids: self.runtime.scorer_logits(ids, label_ids),
                rows,
                hashlib.blake2b(repr(label_ids).encode()).digest(),
                "texts" if bar is None else bar,
                extra_tokens=sum(map(len, label_ids)),
            )
        return Features(values, np.array([not ids for ids in rows]), np.array(truncated))

    def _rows(
        self,
        compute: Callable[[Sequence[Ids]], np.ndarray],
        rows: Sequence[Ids],
        context: bytes,
        progress: tqdm | str,
        extra_tokens: int = 4,
    ) -> np.ndarray:
        """`compute`'s result for each row, computing only those not seen lately in `context`."""
        keys = [
            hashlib.blake2b(np.array(ids, np.int32).tobytes(), key=context, digest_size=16).digest()
            for ids in rows
        ]
        with self._lock:
            found = {key: self._memory[key] for key in keys if key in self._memory}
        wanted = {key: ids for key, ids in zip(keys, rows, strict=True) if key not in found}
        by_length = sorted(wanted, key=lambda key: -len(wanted[key]))
        work = np.cumsum([len(wanted[key]) + extra_tokens for key in by_length])
        bar = progress_bar(progress, len(rows)) if isinstance(progress, str) else progress
        bar.update(len(rows) - len(wanted))
        for _, group in itertools.groupby(
            zip(work // TOKENS_PER_CALL, by_length, strict=True), key=lambda pair: pair[0]
        ):
            batch = [key for _, key in group]
            values = compute([wanted[key] for key in batch])
            fresh = {key: row.copy() for key, row in zip(batch, values, strict=True)}
            found |= fresh
            with self._lock:
                self._memory.update(fresh)
            bar.update(len(batch))
        if bar is not progress:
            bar.close()
        return np.stack([found[key] for key in keys])


def progress_bar(unit: str, total: int | None) -> tqdm:
    """Appears only on a terminal or in a notebook, and only once the work has taken a while."""
    return tqdm(total=total, unit=f" {unit}", delay=3, leave=False, disable=None)

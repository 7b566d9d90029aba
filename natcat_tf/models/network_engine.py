"""The part of an engine that tokenizes, shows progress, and remembers recent results."""

import abc
import hashlib
import itertools
import threading
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Self

import cachetools
import numpy as np
from tqdm.auto import tqdm

from natcat_tf.models.engine import (
    Engine,
    FeatureGraph,
    Features,
    GraphFeatures,
    GraphScores,
    ScorerGraph,
    Vocabulary,
)
from natcat_tf.models.network import Runtime
from natcat_tf.system.progress import progress_bar
from natcat_tf.text.arrays import Tensor
from natcat_tf.text.english import is_english_only
from natcat_tf.text.junk import JunkFinder
from natcat_tf.text.passages import count_within
from natcat_tf.text.tokenizer import Ids
from natcat_tf.text.windows import MAX_LABEL_TOKENS, MAX_TEXT_TOKENS
from natcat_tf.text.wording import MAX_TEXT_CHARACTERS, plain_label, plain_text

TOKENS_PER_CALL = 8_192  # A few seconds of work, so that progress moves and Ctrl-C is heard.
MEMORY_BYTES = 64 * 2**20


class NetworkEngine(Engine):
    """For a network that reads texts and labels. A subclass says what it does with their ids."""

    def __init__(self, runtime: Runtime) -> None:
        self.runtime, self.tokenizer, self.traits = runtime, runtime.tokenizer, runtime.traits
        self.junk = JunkFinder(self.tokenizer)
        self.label_ids: list[Ids] = []
        self._memory: cachetools.LRUCache[bytes, np.ndarray] = cachetools.LRUCache(
            MEMORY_BYTES, getsizeof=lambda row: row.nbytes + 400
        )
        self._lock = threading.Lock()

    @abc.abstractmethod
    def values(self, texts: Sequence[Ids], bar: tqdm | None) -> np.ndarray:
        """The texts' features."""

    @abc.abstractmethod
    def graph_values(self, texts: Tensor) -> Tensor:
        """`values`, for ragged ids."""

    @abc.abstractmethod
    def graph_logits(self, texts: Tensor, labels: Tensor) -> Callable[[Tensor, Tensor], Tensor]:
        """From ragged ids to `GraphScores.logits`."""

    @property
    def network(self) -> Any:
        """Asking for it may start TensorFlow."""
        return self.runtime.network

    @property
    def english_only(self) -> bool:
        return is_english_only(self.tokenizer)

    def with_labels(self, labels: Mapping[str, str]) -> Self:
        engine = super().with_labels(labels)
        engine.label_ids = self._checked_label_ids(labels)
        return engine

    def tokenize_labels(self, words: Sequence[str]) -> list[Ids]:
        return self.tokenizer([self.traits["label_prefix"] + label for label in words])

    def features(self, texts: Sequence[str], bar: tqdm | None = None) -> Features:
        rows, blank, truncated = self.tokenize_texts(texts)
        return Features(self.values(rows, bar), blank, truncated)

    def tokenize_texts(self, texts: Sequence[str]) -> tuple[list[Ids], np.ndarray, np.ndarray]:
        """Each text's ids, whether it is blank or junk, and whether its end will go unread."""
        plain = [plain_text(text[:MAX_TEXT_CHARACTERS]) for text in texts]
        rows = self.tokenizer(plain)
        truncated = [
            len(text) > MAX_TEXT_CHARACTERS or len(ids) > MAX_TEXT_TOKENS
            for text, ids in zip(texts, rows, strict=True)
        ]
        blank = [not ids or self.junk(text) for text, ids in zip(plain, rows, strict=True)]
        return rows, np.array(blank), np.array(truncated)

    def count_read(self, passages: Sequence[str]) -> int:
        return count_within(self.tokenizer, passages, MAX_TEXT_TOKENS)

    def graph_features(self) -> FeatureGraph:
        from natcat_tf.text.graph_tokenizer import graph_tokenizer, read_texts

        tokenizer, _ = graph_tokenizer(self.tokenizer), self.network  # No graph may build it.

        def read(texts: Tensor) -> GraphFeatures:
            ids, blank, truncated = read_texts(tokenizer, self.junk, texts)
            return GraphFeatures(self.graph_values(ids), blank, truncated)

        return FeatureGraph(read, [tokenizer])

    def graph_scorer(self) -> ScorerGraph:
        from natcat_tf.text.graph_tokenizer import graph_tokenizer, read_texts

        tokenizer = graph_tokenizer(self.tokenizer)
        vocabulary = self.vocabulary(tokenizer)

        def read(texts: Tensor, words: Tensor) -> GraphScores:
            ids, blank, truncated = read_texts(tokenizer, self.junk, texts)
            logits = self.graph_logits(ids, vocabulary.tokenize(words))
            return GraphScores(logits, blank, truncated)

        return ScorerGraph(read, [tokenizer], [vocabulary])

    def vocabulary(self, graph_tokenizer: Callable[[Tensor], Tensor]) -> Vocabulary:
        prefix = self.network.label_prefix
        return Vocabulary(lambda words: graph_tokenizer(prefix + words), self.tokenizer.unknown_id)

    def forget(self) -> None:
        with self._lock:
            self._memory.clear()

    def remembered(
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

    def _checked_label_ids(self, labels: Mapping[str, str]) -> list[Ids]:
        """Each label's ids. Labels that the network could not read or tell apart are errors."""
        rows = self.tokenize_labels([plain_label(words) for words in labels.values()])
        (nothing,) = self.tokenize_labels([""])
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

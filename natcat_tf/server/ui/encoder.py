"""Encodes a file's texts in the background.

They go in a random order. So the first rows of the pile are always a fair sample, and a person can
start work long before the last is read.
"""

import functools
import threading
import time
from collections.abc import Iterator, Sequence

import numpy as np

from natcat_tf.classifiers.classifier import Classifier
from natcat_tf.classifiers.encoded_texts import EncodedTexts
from natcat_tf.models.engine import Features
from natcat_tf.server.replies import log_failure
from natcat_tf.server.ui.user_file import UserFile

BLOCK_ROWS = 256  # These are sorted by length, which saves padding.
STEP_CHARACTERS = 8_000  # A second or two: the longest that a stop, or a typed text, has to wait.


class Encoder:
    """A row is a place in `texts`.

    Attributes:
        numbers: each row's in the file.
        pile: the rows that are ready. It doubles at each step, so the page seldom shifts.
    """

    def __init__(self, model: Classifier, file: UserFile) -> None:
        order = np.random.default_rng(0).permutation(len(file.texts))
        self.model, self.numbers = model, np.array(file.numbers, int)[order]
        self.texts = [file.texts[place] for place in order]
        self.pile = model.encode([])
        empty = self.pile.features
        self._features = Features(*(np.empty((len(order), *p.shape[1:]), p.dtype) for p in empty))
        self.done, self.problem = 0, ""
        self._whole_blocks_end, self._started = 0, (0, time.monotonic())
        self._stop, self._thread = threading.Event(), threading.Thread()

    @property
    def is_running(self) -> bool:
        return self._thread.is_alive()

    @property
    def is_finished(self) -> bool:
        return len(self.pile) == len(self.texts)

    @property
    def seconds_left(self) -> float | None:
        """None until a block has been read, since each starts with its shortest texts."""
        first, start = self._started
        if (rows := self.done - first) < BLOCK_ROWS:
            return None
        return (len(self.texts) - self.done) * (time.monotonic() - start) / rows

    @functools.cached_property
    def folded_texts(self) -> list[str]:
        return [text.casefold() for text in self.texts]

    def start(self) -> None:
        if not (self.is_running or self.is_finished):
            self._stop.clear()
            self.done, self.problem = self._whole_blocks_end, ""
            self._started = (self.done, time.monotonic())
            self._thread = threading.Thread(target=self._run, name="encoder", daemon=True)
            self._thread.start()

    def stop(self) -> None:
        self._stop.set()
        if self.is_running:
            self._thread.join()

    def _run(self) -> None:
        try:
            for first in range(self._whole_blocks_end, len(self.texts), BLOCK_ROWS):
                block = range(first, min(first + BLOCK_ROWS, len(self.texts)))
                for rows in self._steps(block):
                    if self._stop.is_set():
                        return
                    self._encode(rows)
                self._whole_blocks_end = block.stop
                if block.stop >= 2 * len(self.pile):
                    self._publish()
        except Exception as error:
            log_failure(error)
            self.problem = f"The model failed with {type(error).__name__}. The terminal says where."
        finally:
            self._publish()

    def _steps(self, block: range) -> Iterator[list[int]]:
        rows, characters = [], 0
        for row in sorted(block, key=lambda row: len(self.texts[row])):
            rows.append(row)
            if (characters := characters + len(self.texts[row])) >= STEP_CHARACTERS:
                yield rows
                rows, characters = [], 0
        if rows:
            yield rows

    def _encode(self, rows: list[int]) -> None:
        encoded = self.model.encode([self.texts[row] for row in rows], cache=True)
        for whole, part in zip(self._features, encoded.features, strict=True):
            whole[rows] = part
        self.done += len(rows)

    def _publish(self) -> None:
        if (end := self._whole_blocks_end) > len(self.pile):
            features = Features(*(part[:end] for part in self._features))
            self.pile = EncodedTexts(self.texts[:end], features, self.pile.key)


def some_rows(pile: EncodedTexts, rows: Sequence[int]) -> EncodedTexts:
    features = Features(*(part[list(rows)] for part in pile.features))
    return EncodedTexts([pile.texts[row] for row in rows], features, pile.key)

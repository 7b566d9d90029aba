"""Encoded texts, as everything in this package takes them."""

import collections
import functools
import hashlib
import itertools
import statistics
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.sparse import csr_array

# For each answered position in a pile, the columns of the labels that fit. There may be none.
type Answers = dict[int, tuple[int, ...]]

COMPARED_CHARACTERS = 30_000  # A spreadsheet's cell holds little more.


@dataclass(frozen=True, eq=False)
class Pile:
    """Texts that read the same are copies, and count once.

    Attributes:
        features: [texts, features]: text vectors, or a scorer's logits.
        keys: from `text_keys`.
        blank: the texts that have nothing to read.
    """

    features: np.ndarray
    keys: np.ndarray
    blank: np.ndarray
    _salted: dict[bytes, np.ndarray] = field(default_factory=dict, init=False, repr=False)

    def __len__(self) -> int:
        return len(self.keys)

    @functools.cached_property
    def distinct(self) -> np.ndarray:
        """A position for each text that is not blank, shuffled alike whatever the pile's order."""
        readable = np.flatnonzero(~self.blank)
        return readable[np.unique(self.keys[readable], return_index=True)[1]]

    @functools.cached_property
    def first_copy(self) -> np.ndarray:
        """For each position, the one in `distinct` that has the same text; -1 if it is blank."""
        first = np.full(len(self.keys), -1)
        places = np.searchsorted(self.keys[self.distinct], self.keys[~self.blank])
        first[~self.blank] = self.distinct[places]
        return first

    def readable(self, answers: Answers) -> Answers:
        return {row: columns for row, columns in answers.items() if not self.blank[row]}

    def one_for_each_text(self, answers: Answers) -> Answers:
        """By positions of `distinct`. Where copies disagree, the commonest wins, then the last."""
        given = collections.defaultdict(list)
        for row, columns in reversed(self.readable(answers).items()):
            given[int(self.first_copy[row])].append(columns)
        in_order = sorted(given, key=lambda row: int(self.keys[row]))
        return {row: statistics.mode(given[row]) for row in in_order}

    def salted_keys(self, salt: bytes) -> np.ndarray:
        if (keys := self._salted.get(salt)) is None:
            self._salted.clear()
            keys = self._salted[salt] = salted(self.keys, salt)
        return keys


def answer_matrix(answers: Sequence[tuple[int, ...]], labels: int) -> csr_array:
    """[answers, labels], with 1 where a label fits."""
    columns = np.fromiter(itertools.chain.from_iterable(answers), int)
    ends = np.cumsum([0, *map(len, answers)])
    return csr_array((np.ones(len(columns), np.float32), columns, ends), (len(answers), labels))


def text_keys(texts: Iterable[str]) -> np.ndarray:
    """A hash of each text. Letter case, spacing and a spreadsheet's leading `'` do not count."""
    plain = (" ".join(text[:COMPARED_CHARACTERS].casefold().split()).lstrip("' ") for text in texts)
    return _hashes((text.encode(errors="replace") for text in plain), b"")


def salted(keys: np.ndarray, salt: bytes) -> np.ndarray:
    return _hashes((key.to_bytes(8) for key in keys.tolist()), salt)


def _hashes(contents: Iterable[bytes], salt: bytes) -> np.ndarray:
    digests = (hashlib.blake2b(content, digest_size=8, salt=salt).digest() for content in contents)
    return np.frombuffer(b"".join(digests), "<u8")

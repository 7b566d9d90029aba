"""What an adapted classifier keeps beside its head, so that it can go on learning."""

import copy
import itertools
import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from natcat_tf.learning.pile import Answers, Pile, answer_matrix, salted, text_keys
from natcat_tf.learning.space import TEXTS_A_DIRECTION, Space

SALT_BYTES = 16


@dataclass(frozen=True, eq=False)
class Lessons:
    """It holds no text, and no vector of a single text.

    Attributes:
        texts: how many distinct texts `space` was measured on.
        answers: by each taught text's salted hash, the columns of its labels.
        offered: the columns of the labels that there were when it was last taught.
        centres: by column, the mean features of a label's answers, where it has had several.
        had_teacher: whether its head holds what another model taught it.
    """

    texts: int = 0
    space: Space | None = None
    salt: bytes = field(default_factory=lambda: secrets.token_bytes(SALT_BYTES))
    answers: dict[int, tuple[int, ...]] = field(default_factory=dict)
    offered: Sequence[int] = ()
    centres: dict[int, np.ndarray] = field(default_factory=dict)
    had_teacher: bool = False

    @classmethod
    def of_training(cls, texts: Sequence[str], columns: Sequence[int], labels: int) -> Self:
        """Of a head that was trained by other means, on texts with one label each."""
        salt = secrets.token_bytes(SALT_BYTES)
        keys = salted(text_keys(texts), salt).tolist()
        answers: Answers = {key: (column,) for key, column in zip(keys, columns, strict=True)}
        return cls(salt=salt, answers=answers, offered=range(labels))

    def has_taught(self, texts: Pile | Sequence[str]) -> np.ndarray:
        """For each text, whether it was given an answer."""
        if not self.answers:
            return np.zeros(len(texts), bool)
        if isinstance(texts, Pile):
            return np.isin(texts.salted_keys(self.salt), self._keys())
        return np.isin(salted(text_keys(texts), self.salt), self._keys())

    def found_in(self, pile: Pile) -> Answers:
        """The taught answers whose texts are in `pile`, by positions of `pile.distinct`."""
        rows = pile.distinct[self.has_taught(pile)[pile.distinct]]
        keys = pile.salted_keys(self.salt)[rows].tolist() if rows.size else []
        return {row: self.answers[key] for row, key in zip(rows.tolist(), keys, strict=True)}

    def with_columns(self, columns: Sequence[int], *, same_features: bool) -> Lessons:
        """After new labels have moved the old ones to `columns`."""
        return copy.replace(
            self,
            space=self.space if same_features else None,
            answers={key: tuple(columns[c] for c in own) for key, own in self.answers.items()},
            offered=[columns[c] for c in self.offered],
            centres={columns[c]: v for c, v in self.centres.items()} if same_features else {},
        )

    def to_arrays(self, labels: int) -> dict[str, np.ndarray]:
        matrix = answer_matrix(list(self.answers.values()), labels)
        order = np.argsort(self._keys())  # The order of teaching would tell a hash's row.
        matrix = matrix[order]
        arrays = {
            "texts": np.array([self.texts]),
            "salt": np.frombuffer(self.salt, np.uint8),
            "keys": self._keys()[order],
            "answer_ends": matrix.indptr.astype(np.int32),
            "answer_columns": matrix.indices.astype(np.int32),
            "offered": np.array(self.offered, np.int32),
            "centre_columns": np.array(list(self.centres), np.int32),
            "centres": np.array(list(self.centres.values()), np.float32),
        }
        if self.had_teacher:
            arrays["had_teacher"] = np.ones(1, np.uint8)
        if self.space and self.texts >= TEXTS_A_DIRECTION:
            arrays |= vars(self.space)
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], labels: int, width: int) -> Self:
        """Raises LookupError or ValueError if they do not fit so many labels and features."""
        for name in ("answer_columns", "offered", "centre_columns"):
            if not np.isin(arrays[name], np.arange(labels)).all():
                raise ValueError(f"Expected {name} among {labels} labels.")
        columns, ends = arrays["answer_columns"].tolist(), arrays["answer_ends"].tolist()
        answers = (tuple(columns[start:end]) for start, end in itertools.pairwise(ends))
        centres = arrays["centres"].reshape(-1, width)
        space = None
        if "mean" in arrays:
            directions = arrays["directions"].reshape(width, len(arrays["scales"]) - 1)
            space = Space(arrays["mean"].reshape(width), directions, arrays["scales"])
        return cls(
            texts=int(arrays["texts"][0]),
            space=space,
            salt=arrays["salt"].reshape(SALT_BYTES).tobytes(),
            answers=dict(zip(arrays["keys"].tolist(), answers, strict=True)),
            offered=arrays["offered"].tolist(),
            centres=dict(zip(arrays["centre_columns"].tolist(), centres, strict=True)),
            had_teacher="had_teacher" in arrays,
        )

    def _keys(self) -> np.ndarray:
        return np.fromiter(self.answers, np.uint64, len(self.answers))

"""Names groups of texts: with what fits a group well, and the other groups less."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from sklearn.preprocessing import normalize

# A fit is counted in standard deviations over the known names, so no model's scale matters.
CONTRAST = 0.5  # The part of a name's fit to the other groups that counts against it.
FAMILIARITY_WEIGHT = 0.15
MENTION_WEIGHT = 0.8  # For a phrase that every text of the group has.
PLAIN_FAMILIARITY = 1.5  # That of a phrase or a written label.
SAME_NAME = 0.8  # The cosine, as seen from the mean name, from which two names say the same.


class Names(NamedTuple):
    names: Sequence[str]
    vectors: np.ndarray
    familiarity: np.ndarray  # For a category, the log of its count over the rarest one's.


class Namer:
    def __init__(
        self,
        centres: np.ndarray,
        known: Names,
        phrases: Mapping[str, np.ndarray],
        embed: Callable[[Sequence[str]], np.ndarray],
        taken: Sequence[str],
    ) -> None:
        """`phrases` has, for each of the pile's own, the share of each group that mentions it."""
        self.names = [*known.names, *phrases]
        vectors = np.concatenate([known.vectors, embed([*phrases, *taken])])
        directions = normalize(vectors - known.vectors.mean(axis=0))
        self.directions, taken_directions = np.split(directions, [len(self.names)])
        self.allowed = (self.directions @ taken_directions.T).max(axis=1) < SAME_NAME

        fits = centres @ vectors[: len(self.names)].T
        self.scores = fits / (fits[:, : len(known.names)].std(axis=1).mean() + 1e-12)
        if len(centres) > 1:
            self.scores -= CONTRAST * (self.scores.sum(axis=0) - self.scores) / (len(centres) - 1)
        familiarity = np.append(known.familiarity, [PLAIN_FAMILIARITY] * len(phrases))
        self.scores += FAMILIARITY_WEIGHT * familiarity
        for column, shares in enumerate(phrases.values(), len(known.names)):
            self.scores[:, column] += MENTION_WEIGHT * shares

    def name(self, sizes: np.ndarray, *, merge: bool) -> dict[str, list[int]]:
        """Each name's groups. The largest choose first.

        A group whose best name is given away joins its owner if `merge`, or else takes its next.
        """
        free, owners = self.allowed.copy(), np.full(len(self.names), -1)
        named: dict[str, list[int]] = {}
        for group in np.argsort(-sizes, kind="stable").tolist():
            if not (choice := self.allowed if merge else free).any():
                named[f"topic {len(named) + 1}"] = [group]
                continue
            best = int(np.where(choice, self.scores[group], -np.inf).argmax())
            if free[best]:
                alike = free & (self.directions @ self.directions[best] >= SAME_NAME)
                alike[best] = True
                owners[alike], free[alike] = best, False
            named.setdefault(self.names[owners[best]], []).append(group)
        return named

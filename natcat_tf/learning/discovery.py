"""Proposes labels for a pile of text vectors."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from sklearn.preprocessing import normalize

from natcat_tf.learning.clustering import find_groups
from natcat_tf.learning.naming import Namer, Names
from natcat_tf.learning.phrases import typical_phrases
from natcat_tf.learning.pile import Pile
from natcat_tf.learning.space import blocks

OTHER = "other"
MAX_LABELS = 500
CLUSTERED_TEXTS = 5_000  # The rest join the nearest centre.
MIN_SHARE, MIN_TEXTS = 0.01, 3
STRAY = 0.3  # A text is a stray below this part of its group's median likeness to their centre.


class Group(NamedTuple):
    name: str
    rows: np.ndarray  # The most typical first.


def discover(
    pile: Pile,
    texts: Sequence[str],
    rows: np.ndarray,
    count: int | None,
    known: Names,
    embed_names: Callable[[Sequence[str]], np.ndarray],
    taken: Sequence[str] = (),
) -> list[Group]:
    """Groups that share out `rows`, largest first. No name is like one that is `taken`.

    Without a `count`, groups that get the same name merge, and strays and tiny groups are "other".
    """
    sample = pile.distinct[np.isin(pile.distinct, pile.first_copy[rows])][:CLUSTERED_TEXTS]
    vectors = pile.features[sample]
    if count and count > (distinct := len(np.unique(vectors, axis=0))):
        raise ValueError(f"Expected at least {count} different texts. Received {distinct}.")
    if not rows.size:
        return []
    groups = np.unique(find_groups(vectors, count), return_inverse=True)[1]
    centres = np.stack([vectors[groups == group].mean(axis=0) for group in range(groups.max() + 1)])
    nearest, likeness = _nearest(pile, rows, centres, vectors.mean(axis=0))
    if not np.bincount(nearest, minlength=len(centres)).all():  # A centre has lost all its texts.
        by_row = dict(zip(sample.tolist(), groups.tolist(), strict=True))
        firsts = pile.first_copy[rows].tolist()
        nearest = np.array(
            [by_row.get(row, near) for row, near in zip(firsts, nearest, strict=True)]
        )

    phrases = typical_phrases([texts[row] for row in sample], groups)
    namer = Namer(centres, known, phrases, embed_names, [OTHER, *taken])
    members = [np.flatnonzero(nearest == group) for group in range(len(centres))]
    sizes = np.array([len(own) for own in members])
    found, strays = [], [np.zeros(0, int)]
    for name, merged in namer.name(sizes, merge=count is None).items():
        own = np.concatenate([members[group] for group in merged])
        stray = np.zeros(len(own), bool)
        if count is None:
            median = np.repeat([np.median(likeness[members[g]]) for g in merged], sizes[merged])
            stray = likeness[own] < STRAY * median
            stray |= (~stray).sum() < max(MIN_TEXTS, MIN_SHARE * len(rows))
        found.append((name, own[~stray]))
        strays.append(own[stray])
    found.append((OTHER, np.concatenate(strays)))
    groups_found = [
        Group(name, rows[own[np.argsort(-likeness[own], kind="stable")]])
        for name, own in found
        if own.size
    ]
    return sorted(groups_found, key=lambda group: -len(group.rows))


def _nearest(
    pile: Pile, rows: np.ndarray, centres: np.ndarray, mean: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's nearest centre, and their cosine as seen from the pile's mean."""
    origin = mean if len(centres) > 1 else 0
    nearest, likeness = [], []
    for block in blocks(len(rows), len(centres)):
        vectors = pile.features[rows[block]]
        own = (vectors @ centres.T - np.square(centres).sum(axis=1) / 2).argmax(axis=1)
        nearest.append(own)
        likeness.append((normalize(vectors - origin) * normalize(centres - origin)[own]).sum(1))
    return np.concatenate(nearest), np.concatenate(likeness)

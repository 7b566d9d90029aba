"""Batches of rows of about one length, since padding is wasted work."""

import random
from collections.abc import Callable, Iterable

BATCHES_SORTED_TOGETHER = 30


def batches_by_length(
    count: int, size: int, rng: random.Random, lengths: Callable[[list[int]], Iterable[int]]
) -> list[list[int]]:
    """Each of `count` rows once, and a few twice so that every batch is full."""
    rows = [row % count for row in range(count + -count % size)]
    rng.shuffle(rows)
    batches = []
    for start in range(0, len(rows), size * BATCHES_SORTED_TOGETHER):
        near = rows[start : start + size * BATCHES_SORTED_TOGETHER]
        near.sort(key=dict(zip(near, lengths(near), strict=True)).__getitem__)
        batches += [near[first : first + size] for first in range(0, len(near), size)]
    return batches

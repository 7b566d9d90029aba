"""Answering a repeated text once."""

import hashlib
from typing import Any

import cachetools

from natcat_tf.tables.journal import Answer

REMEMBERED_CELLS = 100_000


def skip_repeats(answer: Answer, width: int) -> Answer:
    """Passes on only texts not seen lately. `width` is the number of cells in one result.

    What is remembered depends on the input alone, so a resumed run passes on the same batches.
    """
    recent: cachetools.LRUCache[bytes, list[Any]]
    recent = cachetools.LRUCache(REMEMBERED_CELLS // (width + 8) + 1)

    def answer_new(texts: list[str | None]) -> list[list[Any]]:
        keys = [hashlib.blake2s((text or "").encode()).digest() for text in texts]
        found = {key: recent[key] for key in keys if key in recent}
        if new := {key: text for key, text in zip(keys, texts, strict=True) if key not in found}:
            fresh = dict(zip(new, answer(list(new.values())), strict=True))
            found |= fresh
            recent.update(fresh)
        return [found[key] for key in keys]

    return answer_new

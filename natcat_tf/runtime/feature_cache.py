"""Keeps texts' features on the disk for a week, so that the next command need not encode them.

Vectors can be turned back into text, so only the user may read the folder.
"""

import contextlib
import hashlib
import logging
import sqlite3
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
from tqdm.auto import tqdm

from natcat_tf.models.engine import Features
from natcat_tf.system.cache import cache_dir

type Read = Callable[[Sequence[str], tqdm], Features]

KEPT_SECONDS = 7 * 24 * 3600
SCHEMA = """
    PRAGMA page_size = 16384;
    PRAGMA auto_vacuum = FULL;
    CREATE TABLE IF NOT EXISTS texts (key BLOB PRIMARY KEY, made, blank, truncated, features);
    CREATE INDEX IF NOT EXISTS by_age ON texts (made);
"""


class FeatureCache:
    """`read`, but only for the texts that it has not kept under `key`.

    Args:
        keep: whether to keep what it reads, too.
    """

    def __init__(self, read: Read, key: str, *, keep: bool = True) -> None:
        self.read, self.key, self.keep, self.works = read, key.encode()[:64], keep, True

    def __call__(self, texts: Sequence[str], bar: tqdm) -> Features:
        keys = [
            hashlib.blake2b(
                text.encode(errors="surrogatepass"), key=self.key, digest_size=16
            ).digest()
            for text in texts
        ]
        found = self._fetch(keys)
        wanted = [place for place, key in enumerate(keys) if key not in found]
        bar.update(len(texts) - len(wanted))
        if wanted:
            values, blank, truncated = self.read([texts[place] for place in wanted], bar)
            rows = zip(
                blank.tolist(), truncated.tolist(), map(bytes, values.astype("<f4")), strict=True
            )
            fresh = dict(zip((keys[place] for place in wanted), rows, strict=True))
            self._store(fresh)
            found |= fresh
        blanks, cut, contents = zip(*(found[key] for key in keys), strict=True)
        values = np.frombuffer(b"".join(contents), "<f4").reshape(len(texts), -1)
        return Features(values, np.array(blanks, bool), np.array(cut, bool))

    def _fetch(self, keys: list[bytes]) -> dict[bytes, tuple[bool, bool, bytes]]:
        if self.works:
            with self._going_on_without():
                if _path().exists():
                    with _opened() as database:
                        query = "SELECT key, blank, truncated, features FROM texts WHERE key = ?"
                        rows = (row for key in keys for row in database.execute(query, [key]))
                        return {row[0]: row[1:] for row in rows}
        return {}

    def _store(self, fresh: dict[bytes, tuple[bool, bool, bytes]]) -> None:
        if self.works and self.keep:
            with self._going_on_without(), _opened() as database:
                rows = [(key, time.time(), *row) for key, row in fresh.items()]
                database.executemany("INSERT OR REPLACE INTO texts VALUES (?, ?, ?, ?, ?)", rows)

    @contextlib.contextmanager
    def _going_on_without(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            self.works = False
            message = "Going on without the cache of encoded texts, which failed: %s"
            logging.getLogger(__name__).log(
                logging.WARNING if self.keep else logging.INFO, message, error
            )


def _path() -> Path:
    return cache_dir("texts") / "features.sqlite"


@contextlib.contextmanager
def _opened() -> Iterator[sqlite3.Connection]:
    """One transaction, which first drops what is too old."""
    _path().parent.chmod(0o700)
    with contextlib.closing(sqlite3.connect(_path(), timeout=60)) as database, database:
        database.executescript(SCHEMA)
        database.execute("DELETE FROM texts WHERE made < ?", [time.time() - KEPT_SECONDS])
        yield database

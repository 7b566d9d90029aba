"""Glosses through the frozen backbone (PWSD's formula 4). Each is encoded once on a machine."""

import contextlib
import sqlite3
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np
from tqdm.auto import tqdm

from natcat_tf.system.cache import cache_dir
from natcat_tf.system.records import digest

GLOSSES_PER_CALL = 512
WAIT_SECONDS = 60  # For another process that is writing.


class GlossVectors:
    """The [CLS] states of the backbone whose files have these `checksums`.

    `encode` gives them in float16, and is called only for glosses that are new on this machine.
    """

    def __init__(
        self, checksums: Mapping[str, str], hidden: int, encode: Callable[[list[str]], np.ndarray]
    ) -> None:
        self.checksums, self.hidden, self._encode = dict(checksums), hidden, encode
        self._known: dict[str, bytes] = {}
        self._lock = threading.Lock()

    def __call__(self, glosses: Sequence[str]) -> np.ndarray:
        """[glosses, hidden] in float16. With no glosses there is one row, for padding to read."""
        with self._lock:
            if wanted := {gloss for gloss in glosses if gloss not in self._known}:
                self._fetch(wanted)
        rows = b"".join(self._known[gloss] for gloss in glosses) or bytes(2 * self.hidden)
        return np.frombuffer(rows, np.float16).reshape(-1, self.hidden)

    def _fetch(self, wanted: set[str]) -> None:
        with self._cache() as cache:
            for gloss in wanted:
                self._known.update(cache.execute("SELECT * FROM vectors WHERE gloss = ?", [gloss]))
            new = sorted((g for g in wanted if g not in self._known), key=lambda g: (len(g), g))
            with tqdm(
                None, "Encoding glosses", len(new), leave=False, delay=3, mininterval=1
            ) as bar:
                for start in range(0, len(new), GLOSSES_PER_CALL):
                    batch = new[start : start + GLOSSES_PER_CALL]
                    fresh = dict(zip(batch, map(bytes, self._encode(batch)), strict=True))
                    with cache:  # Commits, so that a stopped run loses nothing.
                        cache.executemany("REPLACE INTO vectors VALUES (?, ?)", fresh.items())
                    self._known.update(fresh)
                    bar.update(len(batch))

    @contextlib.contextmanager
    def _cache(self) -> Iterator[sqlite3.Connection]:
        path = cache_dir("senses") / f"glosses-{digest(self.checksums)}.sqlite"
        try:
            with contextlib.closing(sqlite3.connect(path, timeout=WAIT_SECONDS)) as cache:
                cache.execute("CREATE TABLE IF NOT EXISTS vectors (gloss TEXT PRIMARY KEY, vector)")
                yield cache
        except sqlite3.Error as error:
            raise OSError(
                f"Could not use the cache {path}; if it is damaged, delete it. Received: {error}"
            ) from error

"""Glosses through the frozen backbone (PWSD's formula 4). Each is encoded once on a machine."""

import contextlib
import functools
import sqlite3
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
import tensorflow as tf
from tqdm.auto import tqdm

from natcat_tf.system.cache import cache_dir
from natcat_tf.models import sense_batches
from natcat_tf.text.tokenizer import PAD
from natcat_tf.text.tokenizer import pad
from natcat_tf.storage.backbones import read_architecture
from natcat_tf.storage.checksums import verify
from natcat_tf.models.sense_fusion import SenseFusionConfig
from natcat_tf.storage.networks import build_network
from natcat_tf.storage.checksums import digest

GLOSSES_PER_CALL = 512
WAIT_SECONDS = 60  # For another process that is writing.


class GlossVectors:
    """The [CLS] states of the backbone in `folder`, whose files have these `checksums`."""

    def __init__(self, folder: Path, checksums: Mapping[str, str]) -> None:
        self.folder, self.checksums = folder, dict(checksums)
        self.hidden = read_architecture(folder).hidden_size
        self._known: dict[str, bytes] = {}
        self._lock = threading.Lock()

    def __call__(self, glosses: Sequence[str]) -> np.ndarray:
        """[glosses, hidden] in float16. With no glosses there is one row, for padding to read."""
        with self._lock:
            if wanted := {gloss for gloss in glosses if gloss not in self._known}:
                self._fetch(wanted)
        rows = b"".join(self._known[gloss] for gloss in glosses) or bytes(2 * self.hidden)
        return np.frombuffer(rows, np.float16).reshape(-1, self.hidden)

    def table(self, texts: Sequence[Sequence[str]], width: int) -> tuple[np.ndarray, np.ndarray]:
        """Each text's glosses as `width` padded row numbers, and the vectors that those number."""
        places: dict[str, int] = {}
        rows = [[places.setdefault(gloss, len(places)) for gloss in own] for own in texts]
        return pad(rows, width), self(list(places))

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

    @functools.cached_property
    def _encode(self) -> Callable[[list[str]], np.ndarray]:
        """A second copy of the backbone, which is only loaded once a gloss is new."""
        verify(self.folder, self.checksums)  # Another's vectors would stay in the cache for good.
        frozen = build_network(SenseFusionConfig(senses="none"), self.folder)
        graph = tf.function(
            lambda ids: sense_batches.gloss_vectors(
                frozen, tf.RaggedTensor.from_tensor(ids, padding=PAD)
            ),
            [tf.TensorSpec([None, None], tf.int32)],
            autograph=False,
        )
        return lambda glosses: np.asarray(graph(pad(frozen.tokenizer(glosses))), np.float16)

"""A large file's checksum, which is computed again only when the file has been written to.

Reading a whole vocabulary table at each start would cost more than all the rows that are used.
"""

import contextlib
import time
from collections.abc import Callable
from pathlib import Path

from natcat_tf.system.cache import cache_dir
from natcat_tf.system.records import digest
from natcat_tf.system.replacing import replace_file

MIN_BYTES = 64 * 2**20
# A file system's clock is coarse, so a write just after another may leave the times as they were.
SETTLING_SECONDS = 3


def remembered_checksum(path: Path, compute: Callable[[Path], str]) -> str:
    stat = path.stat()
    if stat.st_size < MIN_BYTES or time.time() - stat.st_ctime < SETTLING_SECONDS:
        return compute(path)
    state = digest(stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)
    name = digest(str(path.resolve()), compute.__name__)
    with contextlib.suppress(OSError, ValueError):
        checksum, seal = (cache_dir("checksums") / name).read_text().split()
        if seal == digest(state, checksum):
            return checksum
    checksum = compute(path)
    with contextlib.suppress(OSError), replace_file(cache_dir("checksums") / name) as new:
        new.write_text(f"{checksum} {digest(state, checksum)}")
    return checksum

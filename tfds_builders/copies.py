"""Version numbers that keep the copies of one dataset apart.

Only verified official files get a builder's own version. A copy made from any other files is
`0.<n>.<digest>`: the n-th copy, of the files with that digest. TFDS loads the highest version, so
it prefers the official data, and then the newest copy.
"""

import hashlib
import os
from collections.abc import Iterable

import tensorflow_datasets as tfds
from etils import epath


def prepared_versions(dataset_dir: epath.Path) -> list[tfds.core.Version]:
    return tfds.core.utils.version.list_all_versions(dataset_dir)


def state_of(files: Iterable[epath.Path]) -> str:
    """Changes when a file does."""
    # Not their contents: some sources run to tens of gigabytes, and this runs at every load.
    stats = {str(path): os.stat(path) for path in files}
    return repr(sorted((name, stat.st_size, stat.st_mtime_ns) for name, stat in stats.items()))


def version_of_copy(
    dataset_dir: epath.Path, files: Iterable[epath.Path], recipe: str
) -> tfds.core.Version:
    """The version under which `recipe` puts `files`, as they are now."""
    digest = int(hashlib.sha256(f"{recipe} {state_of(files)}".encode()).hexdigest()[:10], 16)
    copies = [version for version in prepared_versions(dataset_dir) if version.major == 0]
    for version in copies:
        if version.patch == digest:
            return version
    return tfds.core.Version(f"0.{copies[-1].minor + 1 if copies else 1}.{digest}")

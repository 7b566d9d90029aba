"""The models that ship with the package, as `<name>/<version>/` folders."""

import difflib
import functools
from pathlib import Path

from natcat_tf.storage.manifest import read_manifest
from natcat_tf.storage.names import MANIFEST

DEFAULT_MODEL = "e5-natcat"

# A wheel holds the repository's zoo/ folder as shipped/.
_PACKAGED = Path(__file__).parents[1] / "zoo" / "shipped"
ROOT = _PACKAGED if _PACKAGED.is_dir() else Path(__file__).parents[2] / "zoo"


def list_models() -> list[str]:
    """The names that `load` knows."""
    return sorted({path.parts[-3] for path in ROOT.glob(f"*/[0-9]*/{MANIFEST}")})


def versions(name: str) -> list[int]:
    return sorted(int(path.parent.name) for path in (ROOT / name).glob(f"[0-9]*/{MANIFEST}"))


def has(handle: str) -> bool:
    """Whether `find` would succeed."""
    name, _, version = handle.partition("/")
    return name in list_models() and version in ("", *map(str, versions(name)))


def find(handle: str) -> Path:
    """The folder of `name` (its newest version) or `name/version`."""
    name, _, version = handle.partition("/")
    if name not in list_models():
        nearest = difflib.get_close_matches(name.lower(), list_models(), n=1, cutoff=0.4)
        hint = f" Did you mean {nearest[0]}?" if nearest else ""
        raise ValueError(
            f"Expected a saved model or one of {', '.join(list_models())}. "
            f"Received: {handle!r}.{hint}"
        )
    known = [str(number) for number in versions(name)]
    if version and version not in known:
        raise ValueError(f"Expected a version of {name}: {', '.join(known)}. Received: {version}")
    return ROOT / name / (version or known[-1])


def shipped_file(checksum: str) -> Path | None:
    """The zoo's file with this sha256, so that a version or a pickle need not hold a copy."""
    return _by_checksum(ROOT).get(checksum)


@functools.cache
def _by_checksum(root: Path) -> dict[str, Path]:
    return {
        checksum: path.parent / name
        for path in sorted(root.glob(f"*/[0-9]*/{MANIFEST}"))
        for name, checksum in read_manifest(path.parent).checksums.items()
        if (path.parent / name).is_file()
    }

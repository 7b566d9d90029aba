"""Files named by their sha256."""

import hashlib
from collections.abc import Mapping
from pathlib import Path


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def verify(folder: Path, checksums: Mapping[str, str]) -> None:
    for name, expected in checksums.items():
        path = _existing(folder, name)
        _compare(path, expected, sha256(path))


def read_verified(folder: Path, name: str, expected: str) -> bytes:
    """The very bytes that were checked, even if the folder is being replaced."""
    path = _existing(folder, name)
    content = path.read_bytes()
    _compare(path, expected, hashlib.sha256(content).hexdigest())
    return content


def _existing(folder: Path, name: str) -> Path:
    if not (folder / name).is_file():
        raise FileNotFoundError(f"The model in {folder} is damaged: {name} is missing.")
    return folder / name


def _compare(path: Path, expected: str, found: str) -> None:
    # In the Hub's cache the path is a link, and deleting only that would bring the damage back.
    if found != expected:
        raise ValueError(
            f"{path.name} is damaged or was changed; delete {path.resolve()} and get the model "
            f"again. Expected sha256 {expected}. Received {found}."
        )

"""Files named by their sha256."""

import hashlib
from collections.abc import Callable, Mapping
from pathlib import Path


def sha256(content: Path | bytes) -> str:
    if isinstance(content, bytes):
        return hashlib.sha256(content).hexdigest()
    with content.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def verify(
    folder: Path, checksums: Mapping[str, str], compute: Callable[[Path], str] = sha256
) -> None:
    for name, expected in checksums.items():
        path = folder / name
        if not path.is_file():
            raise FileNotFoundError(f"The model in {folder} is damaged: {name} is missing.")
        # In the Hub's cache the path is a link, and deleting only that would bring the damage back.
        if (found := compute(path)) != expected:
            raise ValueError(
                f"{name} is damaged or was changed; delete {path.resolve()} and get the model "
                f"again. Expected sha256 {expected}. Received {found}."
            )

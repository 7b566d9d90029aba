"""Files named by their sha256."""

import hashlib
from collections.abc import Mapping
from pathlib import Path


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def verify(folder: Path, checksums: Mapping[str, str]) -> None:
    for name, expected in checksums.items():
        if not (folder / name).is_file():
            raise FileNotFoundError(f"The model in {folder} is damaged: {name} is missing.")
        if (found := sha256(folder / name)) != expected:
            raise ValueError(
                f"{folder / name} is damaged or was changed; delete it and get the model again. "
                f"Expected sha256 {expected}. Received {found}."
            )

"""The user's own copies of public data."""

import os
from pathlib import Path


def local_copy(name: str) -> Path | None:
    """The file or folder `name` under `NATCAT_DATA`, if it is there."""
    if not (named := os.environ.get("NATCAT_DATA")):
        return None
    folder = Path(named).expanduser().resolve()
    if not folder.is_dir():
        raise NotADirectoryError(f"Expected NATCAT_DATA to name a folder. Received: {named}")
    return folder / name if (folder / name).exists() else None

"""Where things that can be made again are kept."""

import os
from pathlib import Path

import platformdirs


def cache_dir(name: str) -> Path:
    """The folder `name` under `NATCAT_CACHE`, or else under the user's cache folder."""
    root = os.environ.get("NATCAT_CACHE") or platformdirs.user_cache_path("natcat")
    folder = Path(root) / name
    folder.mkdir(parents=True, exist_ok=True)
    return folder

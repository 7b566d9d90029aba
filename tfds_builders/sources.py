"""The local folder that a builder reads, and the ways in which its files can be wrong."""

import os

from etils import epath


class MissingFileError(FileNotFoundError):
    """Says which file is missing, where to get it and where to put it."""

    def __init__(self, path: epath.PathLike, origin: str) -> None:
        super().__init__(f"A file is missing. Get it from {origin} and put it at {path}")
        self._arguments = (path, origin)

    def __reduce__(self) -> tuple:  # Beam pickles a worker's error.
        return type(self), self._arguments


class MalformedFileError(ValueError):
    """Names a truncated or malformed file, and the line where that is known."""

    def __init__(self, path: epath.PathLike, problem: str, line: int | None = None) -> None:
        place = f"{path}, line {line}" if line else f"{path}"
        super().__init__(f"{place}: {problem}")
        self._arguments = (path, problem, line)

    def __reduce__(self) -> tuple:
        return type(self), self._arguments


class EmptyDatasetError(ValueError):
    """The files were read, and no example came of them."""


def source_folder(source: epath.PathLike | None = None) -> epath.Path | None:
    """The folder `source`, or else `NATCAT_DATA`; None where neither names one."""
    named = source or os.environ.get("NATCAT_DATA")
    if not named:
        return None
    folder = epath.Path(named).expanduser().resolve()
    if not folder.is_dir():
        raise NotADirectoryError(f"Expected a folder of data files. Received: {named}")
    return folder

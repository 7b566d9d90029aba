"""Answers so far, kept so that a stopped job continues where it was."""

import hashlib
import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

# Part of every journal's name: the release that last changed what a line means. It is not the
# package's version, so that a stopped job continues after an upgrade.
FORMAT = "0.2.0"

type Answer = Callable[[list[str | None]], list[list[Any]]]


class Journal:
    """Wraps `answer` in a file with a line a chunk: the digest of its texts, and its results.

    `key` names the file and stands for the weights, labels, options and columns. A line is used
    again only for the very same texts, so an input that was edited cannot get stale answers.
    """

    def __init__(self, folder: Path, key: Sequence[Any], answer: Answer) -> None:
        self.reused = 0
        self._path = folder / f"progress-{_digest([FORMAT, *key])[:32]}.jsonl"
        self._answer = answer
        self._position = 0

    def __call__(self, texts: list[str | None]) -> list[list[Any]]:
        digest = _digest(texts)
        with self._path.open("a+b") as file:
            file.seek(self._position)
            try:
                line = file.readline()
                written_for, results = json.loads(line if line.endswith(b"\n") else b"")
            except ValueError:  # The end, or a line that a kill cut short.
                written_for = None
            if written_for == digest:
                self.reused += len(texts)
            else:
                results = self._answer(texts)
                file.truncate(self._position)
                line = json.dumps([digest, results]).encode() + b"\n"
                file.write(line)
        self._position += len(line)
        return results


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()

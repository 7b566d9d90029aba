"""Indented lines as nested labels."""

import itertools
import re
import sys
from collections.abc import Sequence
from typing import Any

TAB = 4
MIN_INDENT = 2  # A single space before a label is a slip.
MAX_DEPTH = 50
BULLET = re.compile(r"^[-*+•–]\s+")

# Each name with its words, or with the names under it.
type Outline = list[tuple[str, Any]]


def name_and_words(line: str) -> list[str]:
    return [*re.split(r"\t|:(?:\s|$)", line.strip(), maxsplit=1), ""][:2]


def indents(lines: Sequence[str]) -> list[int]:
    spaced = (line.expandtabs(TAB) for line in lines)
    return [len(line) - len(line.lstrip()) for line in spaced]


def is_outline(lines: Sequence[str]) -> bool:
    """Whether some line is indented well beyond the one above it."""
    return any(below - above >= MIN_INDENT for above, below in itertools.pairwise(indents(lines)))


def read_outline(lines: Sequence[str], source: object) -> Outline:
    top: Outline = []
    above: list[tuple[int, Outline]] = []  # The last line of each level: its indent, its list.
    for line, indent in zip(lines, indents(lines), strict=True):
        name, words = map(str.strip, name_and_words(BULLET.sub("", line.strip())))
        while above and indent - above[-1][0] < MIN_INDENT:
            above.pop()
        if len(above) >= MAX_DEPTH:
            raise ValueError(f"Expected under {MAX_DEPTH} levels in {source}. Received more.")
        siblings = _children(above[-1][1], source) if above else top
        siblings.append((name, words or name))
        above.append((indent, siblings))
    return top


def as_mapping(outline: Outline) -> dict[str, Any]:
    mapping: dict[str, Any] = {}
    for name, value in outline:
        if name in mapping:
            raise ValueError(f"Expected each label once. Received a repeated label: {name!r}")
        mapping[name] = value if isinstance(value, str) else as_mapping(value)
    return mapping


def _children(siblings: Outline, source: object) -> Outline:
    """Of the last of them, which so becomes a group."""
    name, value = siblings[-1]
    if isinstance(value, str):
        if value != name:
            print(
                f"In {source}, {name!r} has labels under it, so its own words are not scored.",
                file=sys.stderr,
            )
        siblings[-1] = (name, [])
    return siblings[-1][1]

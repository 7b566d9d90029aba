"""Finding the header among a table's first rows, and a column in the header."""

import re
import statistics
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any

from natcat_tf.tables.table import as_text

HEAD_ROWS = 100
# For each role ("text", "label"), the column that the user named, or None for the obvious one.
Wanted = Mapping[str, str | None]
USUAL_NAMES = {
    "text": re.compile(
        r"(.+ )?(text|body)s?|(content|review|comment|message|description|sentence|tweet|document"
        r"|abstract|question|feedback|headline)s?"
    ),
    "label": re.compile(r"(label|class|target|topic|tag)(e?s)?|categor(y|ies)"),
}


def find_column(columns: Sequence[str], role: str, name: str | None, table_name: str) -> int:
    found = matches(columns, role, name)
    if not found and name and name.isdecimal() and 1 <= int(name) <= len(columns):
        found = [int(name) - 1]
    # A lone column headed by a sentence has no header: that sentence is its first text.
    if not name and role == "text" and len(columns) == 1 and columns[0].isidentifier():
        found = [0]
    if len(found) == 1:
        return found[0]
    listed = ", ".join(f"{number} {column[:40]!r}" for number, column in enumerate(columns, 1))
    expected = f"one column named {name!r}" if name else f"one obvious {role} column"
    option = "--column" if role == "text" else f"--{role}-column"
    raise ValueError(
        f"Expected {expected} in {table_name}; give {option} its name or number (and add "
        f"--no-header if the first row is data). Received columns: {listed}"
    )


def matches(cells: Sequence[Any], role: str, name: str | None) -> list[int]:
    """Where the wanted column's name stands: exactly, else loosely, else under a usual name."""
    exact = [index for index, cell in enumerate(cells) if cell == (name or role)]
    keys = [_key(cell) for cell in cells]
    loose = [index for index, key in enumerate(keys) if key == _key(name or role)]
    if exact or loose or name or role not in USUAL_NAMES:
        return exact or loose
    return [index for index, key in enumerate(keys) if USUAL_NAMES[role].fullmatch(key)]


def names_a_column(cells: Sequence[Any], wanted: Wanted) -> bool:
    by_name = {role: name for role, name in wanted.items() if not (name or "").isdecimal()}
    return any(matches(cells, role, name) for role, name in by_name.items())


def find_header(rows: Sequence[Sequence[Any]], wanted: Wanted) -> int:
    """The header's index. Titles and notes above it are sparser or name no wanted column."""
    widths = [width(row) for row in rows]
    usual = max(statistics.multimode(filter(None, widths)), default=0)

    def merit(index: int) -> tuple[bool, bool]:
        named = widths[index] >= min(usual, 2) and names_a_column(rows[index], wanted)
        return named, widths[index] >= usual

    filled = [(0, 0)] + [(sum(cell not in (None, "") for cell in row), width(row)) for row in rows]
    candidates = [i for i in range(len(rows)) if filled[i + 1] > filled[i]]
    if not any(wanted.values()):
        # Under a row that is as full and has data, "question" or "comment" is a value, not a name.
        headings = [filled[i + 1] if widths[i + 1] else (0, 0) for i in range(len(rows) - 1)]
        candidates = [i for i in candidates if filled[i + 1] > max(headings[:i], default=(0, 0))]
    return max(candidates, key=merit, default=0)


def width(cells: Sequence[Any]) -> int:
    """How many cells there are up to the last that holds something."""
    return next((n for n in range(len(cells), 0, -1) if as_text(cells[n - 1]).strip()), 0)


def split_header(
    head: Sequence[Sequence[Any]], wanted: Wanted, header: bool
) -> tuple[list[str], int, list[str]]:
    """The columns' names, how many rows come before the data, and notes for the user."""
    if not header:
        return [str(n + 1) for n in range(max(map(len, head), default=0))], 0, []
    at = find_header(head, wanted)
    notes = [f"Took row {at + 1} as the header and left out what is above it."] if at else []
    return [as_text(cell) for cell in head[at]] if head else [], at + 1, notes


def distinct(names: Sequence[str]) -> list[str]:
    """Names fit to be keys: a blank or repeated one gets its column's number."""
    keys: dict[str, None] = {}
    for number, name in enumerate(names, 1):
        key = name
        while not key or key in keys or (key != name and key in names):
            key = f"{key or 'column'}_{number}"
        keys[key] = None
    return list(keys)


def _key(name: Any) -> str:
    text = unicodedata.normalize("NFKC", as_text(name)).casefold()
    return " ".join(re.sub("[_\ufeff\u200b-]", " ", text).split())

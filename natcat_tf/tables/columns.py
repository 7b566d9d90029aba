"""Finding the columns that a user means."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from natcat_tf.tables.table import Row, Table, as_text

# A column's name or number, several that are read as one text, or None for the obvious column.
type Names = str | Sequence[str] | None
type Wanted = Mapping[str, Names]  # By role, such as "text" or "label".

# A sentence that happens to end in "text" has one of these, and a column's name has none.
SENTENCE_WORDS = re.compile(
    r"\b(i|a|an|the|my|your|our|this|that|it|is|are|was|not|no|can|cannot|please|to|me|we|you)\b"
)
USUAL_NAMES = {
    "text": re.compile(
        r"(.+ )?(text|body)s?|(content|review|comment|message|description|sentence|tweet|document"
        r"|abstract|question|feedback|headline)s?"
    ),
    "label": re.compile(r"(label|class|target|topic|tag)(e?s)?|categor(y|ies)"),
}
MOST_LISTED = 50


def text_getter(table: Table, role: str, names: Names) -> Callable[[Row], str | None]:
    """Gives a row's text for `role`, or None if that is blank. Several columns go a line each."""
    places = [find_column(table, role, name) for name in each_name(names)]
    return lambda row: "\n".join(filter(None, (row.text(*place) for place in places))) or None


def find_column(table: Table, role: str, name: str | None) -> tuple[Any, ...]:
    """The column's index, followed by the keys of a nested value."""
    found = matches(table.columns, role, name)
    if name and not found:
        if nested := matches(list(table.nested), role, name):
            return list(table.nested.values())[nested[0]]
        if name.isdecimal() and 1 <= int(name) <= len(table.columns):
            found = [int(name) - 1]
    if not name and role == "text" and not found:
        found = [0] if len(table.columns) == 1 else []
        if table.only_text_column is not None:
            found = [table.only_text_column]
    objects = {place[0] for place in table.nested.values()}
    if len(found) == 1 and (found[0] not in objects or (name and (found[0], str) in table.types)):
        return (found[0],)
    listed = [f"{n + 1} {each[:40]!r}" for n, each in enumerate(table.columns) if n not in objects]
    listed += [repr(each[:80]) for each in table.nested]
    expected = f"one column of texts named {name!r}" if name else f"one obvious {role} column"
    option = "--column" if role == "text" else f"--{role}-column"
    hint = " (and add --no-header if the first row is data)" if table.header_row else ""
    raise ValueError(
        f"Expected {expected} in {table.name}; give {option} its name or number{hint}. Received "
        f"columns: {', '.join(listed[:MOST_LISTED])}{', …' * (len(listed) > MOST_LISTED)}"
    )


def each_name(names: Names) -> Sequence[str | None]:
    return [names] if names is None or isinstance(names, str) else names or [None]


def each_wanted(wanted: Wanted) -> Iterator[tuple[str, str | None]]:
    return ((role, name) for role, names in wanted.items() for name in each_name(names))


def matches(cells: Sequence[Any], role: str, name: str | None) -> list[int]:
    """Where the wanted column's name stands: exactly, else loosely, else under a usual name."""
    exact = [index for index, cell in enumerate(cells) if cell == (name or role)]
    keys = [loose_name(cell) for cell in cells]
    loose = [index for index, key in enumerate(keys) if key == loose_name(name or role)]
    if exact or loose or name or role not in USUAL_NAMES:
        return exact or loose
    return [
        index
        for index, key in enumerate(keys)
        if USUAL_NAMES[role].fullmatch(key) and not (" " in key and SENTENCE_WORDS.search(key))
    ]


def names_a_column(cells: Sequence[Any], wanted: Wanted, *, usual: bool = True) -> bool:
    """Whether a wanted column's name is among the cells. With `usual`, a usual name counts."""
    return any(
        matches(cells, role, name if usual else name or role)
        for role, name in each_wanted(wanted)
        if not (name or "").isdecimal()
    )


def highest_number(wanted: Wanted) -> int:
    """Of the columns that are asked for by number."""
    names = [name or "" for _, name in each_wanted(wanted)]
    return max((int(name) for name in names if name.isdecimal()), default=0)


def width(cells: Sequence[Any]) -> int:
    """How many cells there are up to the last that holds something."""
    return next((n for n in range(len(cells), 0, -1) if as_text(cells[n - 1]).strip()), 0)


def distinct(names: Sequence[str]) -> list[str]:
    """Names fit to be keys: a blank or repeated one gets its column's number."""
    keys: dict[str, None] = {}
    for number, name in enumerate(names, 1):
        key = name
        while not key or key in keys or (key != name and key in names):
            key = f"{key or 'column'}_{number}"
        keys[key] = None
    return list(keys)


def loose_name(name: Any) -> str:
    """What is left of a name, however it was typed."""
    text = unicodedata.normalize("NFKC", as_text(name)[:1000]).casefold()
    return " ".join(re.sub("[_\ufeff\u200b-]", " ", text).split())

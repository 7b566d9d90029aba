"""Reading labels, each with an optional description."""

import json
import re
from pathlib import Path

from natcat_tf.tables import columns, formats
from natcat_tf.tables.reading import open_table
from natcat_tf.tables.source import Source


def read_label_file(path: Path) -> list[tuple[str, str]]:
    """Each label's name and the words to score: its description, or else its name."""
    extension = formats.suffix(path)
    if extension != ".json" and formats.SUFFIXES.get(extension, "txt") != "txt":
        pairs = _from_table(path)
    elif extension == ".json":
        pairs = _from_json(path)
    else:
        with open_table(path, {}, format="txt") as table:
            lines = [line for row in table.rows() if (line := row.text(0))]
        pairs = [(*re.split(r"\t|:(?:\s|$)", line.strip(), maxsplit=1), "")[:2] for line in lines]
    if not pairs:
        raise ValueError(f"Expected labels in {path}. Received none.")
    return [(name.strip(), words.strip() or name.strip()) for name, words, *_ in pairs]


def _from_table(path: Path) -> list[tuple[str, ...]]:
    with open_table(path, {"label": None, "name": "name"}) as table:
        names = columns.matches(table.columns, "label", None)
        names = names or columns.matches(table.columns, "name", None)
        if len(names) != 1:
            raise ValueError(
                f"Expected a column 'label' in {path}, and perhaps a column 'description'. "
                f"Received columns: {table.columns}"
            )
        kept = names + columns.matches(table.columns, "description", None)[:1]
        rows = [[row.text(index) or "" for index in kept] for row in table.rows()]
    return [(*row, "")[:2] for row in rows if any(row)]


def _from_json(path: Path) -> list[tuple[str, ...]]:
    with path.open("rb") as file:
        text = "".join(Source(str(path), file).lines())
    try:
        items = json.loads(text, object_pairs_hook=list)  # As pairs, so that a repeat shows.
    except ValueError as error:
        raise ValueError(f"Expected JSON in {path}. Received: {error}") from error
    if isinstance(items, list):
        pairs = [item if isinstance(item, tuple) else (item, "") for item in items]
        if all(isinstance(part, str) for pair in pairs for part in pair):
            return pairs
    raise ValueError(
        f"Expected a list of names, or an object of names and descriptions, in {path}. "
        f"Received: {text[:60]!r}"
    )

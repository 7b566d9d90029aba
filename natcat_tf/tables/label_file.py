"""Reading labels, each with an optional description."""

import json
import re
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from natcat_tf.tables import columns, formats, outline
from natcat_tf.tables.outline import Outline
from natcat_tf.tables.reading import open_table
from natcat_tf.tables.source import Source

_NAME = re.compile(
    r"(\w+ )?(label|name|class|categor(y|ie)|topic|tag|team|department|queue|intent|theme|type"
    r"|group|code|key|id|title)(e?s)?"
)
_DESCRIPTION = re.compile(
    r"(\w+ )?(description|desc|definition|meaning|explanation|detail|note|comment|text|wording"
    r"|prompt|hypothesis|keyword|example|summary|scope|criteria|guideline|about)s?"
)
_MOST_TITLE_ROWS = 10


def read_label_file(path: Path) -> Outline:
    """Each label's name and the words to score: its description, or else its name.

    A group has, in the place of words, such a list of what is in it.
    """
    format = formats.SUFFIXES.get(formats.suffix(path), "txt")
    pairs = _from_json(path) if format == "json" else _from_table(path, format)
    if not pairs:
        raise ValueError(f"Expected labels in {path}. Received none.")
    return _trimmed(pairs)


def label_lines(labels: Mapping[str, str], ancestors: Mapping[str, Sequence[str]]) -> str:
    """The text of a labels file."""
    paths = {name: (*ancestors.get(name, ()), name) for name in labels}
    nodes = dict.fromkeys(path[: end + 1] for path in paths.values() for end in range(len(path)))
    if unfit := [node[-1] for node in nodes if re.search(r"[\t\r\n]|:(\s|$)", node[-1])]:
        raise ValueError(f"Expected names that fit a line before a colon. Received: {unfit[0]!r}")
    rank, lines = {node[-1]: place for place, node in enumerate(nodes)}, []
    for *above, name in sorted(nodes, key=lambda node: [rank[part] for part in node]):
        words = labels.get(name, name)
        described = name if words == name else f"{name}: {' '.join(words.split())}"
        lines.append(" " * outline.MIN_INDENT * len(above) + described)
    rows = list(map(outline.name_and_words, lines))
    if not ancestors and _is_header(rows[0], 0, rows, is_a_list=True):
        lines.insert(0, "label: description")  # Or the first label would be taken for a header.
    return "".join(f"{line}\n" for line in lines)


def _trimmed(pairs: Outline) -> Outline:
    return [
        (
            name.strip(),
            (value.strip() if isinstance(value, str) else _trimmed(value)) or name.strip(),
        )
        for name, value in pairs
    ]


def _from_table(path: Path, format: str) -> Outline:
    try:
        with open_table(path, {}, format="txt" if format == "txt" else None, header=False) as table:
            width = range(len(table.columns))
            rows = [[row.text(index) or "" for index in width] for row in table.rows()]
    except ValueError as error:  # The options that it advises are for the input, not for labels.
        received = str(error).rpartition(" Received")[2]
        raise ValueError(
            f"Expected one label a row in {path}, in UTF-8 text, a well-formed CSV or a workbook "
            f"of one sheet. Received{received}"
        ) from error
    if format in ("jsonl", "parquet"):
        return _under_header(table.columns, rows, path)
    filled = [index for index in width if any(row[index] for row in rows)]
    rows = [[row[index] for index in filled] for row in rows if any(row)]
    rows = [row for row in rows if not row[0].startswith("```")]  # As pasted from a chat.
    if len(filled) == 1:
        lines = [line for (line,) in rows]
        if outline.is_outline(lines):
            return outline.read_outline(lines, path)
        rows = list(map(outline.name_and_words, lines))
    for at, row in enumerate(rows[:_MOST_TITLE_ROWS]):
        if _is_header(row, at, rows, is_a_list=format == "txt"):
            if format in ("csv", "tsv"):  # The last cell's commas may have no quotes.
                end = columns.width(row) - 1
                rest = [table.delimiter.join(each[end : columns.width(each)]) for each in rows]
                rows = [[*each[:end], last] for each, last in zip(rows, rest, strict=True)]
            return _under_header(rows[at], rows[at + 1 :], path)
    if len(filled) > 2 or (len(filled) == 2 and len(rows) == 1):
        raise ValueError(
            f"Expected one label a row in {path}, perhaps with its description beside it; or else "
            f"the columns 'label' and 'description'. Received: {rows[0]!r:.100}"
        )
    return [(name, words) for name, words in rows]


def _is_header(row: list[str], at: int, rows: list[list[str]], *, is_a_list: bool) -> bool:
    names = [columns.loose_name(cell) for cell in row if cell]
    if len(names) > 1 and any(map(_DESCRIPTION.fullmatch, names)):
        return (not at and " " not in "".join(names[1:])) or any(map(_NAME.fullmatch, names))
    if at or (len(names) == 1 and any(columns.width(each) > 1 for each in rows[:_MOST_TITLE_ROWS])):
        return False
    if is_a_list:  # There "team" or "topic" is more likely a label.
        return names in (["label"], ["labels"])
    return any(
        _NAME.fullmatch(name) and (" " not in name or name.endswith("name")) for name in names
    )


def _under_header(header: list[str], rows: list[list[str]], path: Path) -> list[tuple[str, str]]:
    keys = [columns.loose_name(cell) for cell in header]
    described = columns.matches(header, "description", None)
    described = described or [n for n, key in enumerate(keys) if _DESCRIPTION.fullmatch(key)]
    others = [n for n, key in enumerate(keys) if key and n not in described[:1]] or described
    usual = [n for n in others if _NAME.fullmatch(keys[n])]
    name = [
        *columns.matches(header, "label", None),
        *columns.matches(header, "name", None),
        *(n for n in usual if not keys[n].endswith(("id", "key", "code"))),
        *usual,
        *others,
    ][0]
    unused = [n for n in others if n != name]
    wordy = [n for n in unused if any(" " in row[n].strip() for row in rows)]
    described = described or (wordy if len(wordy) == 1 else [])
    about = f", described by {header[described[0]]!r}" if described else ""
    if keys[name] != "label" or (described and keys[described[0]] != "description"):
        print(f"Reading the labels under {header[name]!r} in {path}{about}.", file=sys.stderr)
    return [(row[name], row[described[0]] if described else "") for row in rows if any(row)]


def _from_json(path: Path) -> Outline:
    with path.open("rb") as file:
        text = "".join(Source(str(path), file).text_blocks())
    try:
        items = json.loads(text, object_pairs_hook=list)  # As pairs, so that a repeat shows.
    except (ValueError, RecursionError) as error:
        raise ValueError(f"Expected JSON in {path}. Received: {error}") from error
    if items and isinstance(items, list) and all(isinstance(item, list) for item in items):
        return _from_table(path, "jsonl")

    def pairs(value: object, depth: int) -> Outline:
        if isinstance(value, list) and depth < outline.MAX_DEPTH:
            found = [item if isinstance(item, tuple) else (item, "") for item in value]
            if all(isinstance(name, str) for name, _ in found):
                return [(n, v if isinstance(v, str) else pairs(v, depth + 1)) for n, v in found]
        raise ValueError(
            f"Expected a list of names, or an object of names and descriptions, in {path}. "
            f"Received: {text[:60]!r}"
        )

    return pairs(items, 0)

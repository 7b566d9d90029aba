"""Reading questions: a labels file whose top level names them."""

import csv
from pathlib import Path
from typing import Any

from natcat_tf.tables import formats
from natcat_tf.tables.label_file import read_label_file
from natcat_tf.tables.outline import BULLET, Outline, as_mapping


def read_question_file(path: Path) -> dict[str, Any]:
    """Each question's labels, or the words of a yes-or-no question."""
    if formats.SUFFIXES.get(formats.suffix(path), "txt") not in ("txt", "json"):
        raise ValueError(
            "Expected questions as JSON, or as text with each one's labels indented under it. "
            f"Received a table: {path}"
        )
    questions = as_mapping(_with_bullets_below(read_label_file(path)))
    return {name: _listed(value) for name, value in questions.items()}


def _with_bullets_below(lines: Outline) -> Outline:
    """YAML need not indent a list. Where the first line has a bullet, they all mark questions."""
    questions: Outline = []
    for name, value in lines:
        line = BULLET.sub("", name), BULLET.sub("", value) if isinstance(value, str) else value
        if BULLET.match(name) and not BULLET.match(lines[0][0]):
            question, labels = questions.pop()
            line = question, [line] if isinstance(labels, str) else [*labels, line]
        questions.append(line)
    return questions


def _listed(value: Any) -> Any:
    """`team: [billing, bug]`, as in YAML, is no yes-or-no question."""
    if not (isinstance(value, str) and value.startswith("[") and value.endswith("]")):
        return value
    (names,) = csv.reader([" ".join(value[1:-1].split())], skipinitialspace=True)
    return [name.strip(" '") for name in names if name]

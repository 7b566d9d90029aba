"""A sheet of rows for a person to answer, which can be read back without naming its columns."""

import dataclasses
from collections.abc import Sequence
from typing import Any

from natcat_tf.tables import columns, xlsx
from natcat_tf.tables.destination import Destination
from natcat_tf.tables.table import Row, Table

ANSWER, PICKED = "answer", "picked"
AT_RANDOM = "at random"  # In the column `PICKED`.
NONE_FITS = "(none)"
WIDTHS = {"text": 80, "guess": 24, "given": 24, ANSWER: 24, PICKED: 12}


def is_review_sheet(table: Table) -> bool:
    return all(columns.matches(table.columns, name, name) for name in ("guess", ANSWER, PICKED))


def write_review_sheet(
    target: Destination, cells: dict[str, list[Any]], picked: str, labels: Sequence[str]
) -> None:
    """`cells` are by column, and have "text" and "guess". In xlsx, `labels` make a drop-down."""
    count = len(cells["text"])
    cells = cells | {ANSWER: [None] * count, PICKED: [picked] * count}
    rows = [list(row) for row in zip(*cells.values(), strict=True)]
    # As if from another format, so that no cell of a CSV is left to run as a formula.
    table = Table("the sheet", "txt", list(cells), lambda: (Row(list(row)) for row in rows))
    table.survey()
    if target.format != "xlsx":
        for_excel = bool(target.path) and not all(str(row).isascii() for row in rows)
        with target.open(dataclasses.replace(table, for_excel=for_excel)) as write:
            write({}, [(list(table.rows()), [[]] * count)])
        return
    cut = [[c[: xlsx.MAX_CELL] if isinstance(c, str) else c for c in row] for row in rows]
    xlsx.check_fits(dataclasses.replace(table, longest_cell=0), 0)
    with target.binary_file() as file:
        xlsx.write_xlsx(file, list(cells), cut, xlsx.Form(WIDTHS, ANSWER, [*labels, NONE_FITS]))

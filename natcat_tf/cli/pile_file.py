"""What `discover`, `review`, `adapt` and `audit` share: a whole file's texts, and its answers."""

import dataclasses
import json
from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

import click

from natcat_tf.cli import options
from natcat_tf.cli.summary import count_table
from natcat_tf.tables import columns, formats, open_table, review_sheet
from natcat_tf.tables.answers import spelled_alike
from natcat_tf.tables.destination import Destination
from natcat_tf.tables.review_sheet import NONE_FITS

pile_options = options.together(
    click.argument("file"),
    options.columns,
    options.reading,
    click.option(
        "--cache/--no-cache",
        default=True,
        help="Keep the encoded texts for a week, for the next command.  [default: cache]",
    ),
)
answer_options = options.together(
    click.option(
        "--target-column",
        "--label-column",
        help="The column of known answers; blank where unknown.",
    ),
    click.option("--separator", help="What stands between several answers in a cell, such as ';'."),
)
sheet_options = options.together(
    click.option(
        "--output",
        "-o",
        type=click.Path(dir_okay=False, path_type=Path),
        help=f"The sheet to write: {', '.join(formats.OUTPUT_FORMATS)}.",
    ),
    click.option("--overwrite", is_flag=True, help="Replace the output file if it exists."),
)


@dataclasses.dataclass
class PileFile:
    """The rows that have a text.

    Attributes:
        numbers: each row's, as a spreadsheet shows it.
        cells: those of the column of answers; None if there is no such column.
        picked: for a review sheet, how its rows were chosen.
    """

    name: str
    texts: list[str]
    numbers: list[int]
    cells: list[str | None] | None
    picked: set[str]

    def answers(self, labels: Collection[str], separator: str | None) -> list[list[str] | None]:
        """Spelled as `labels` are. An empty one says that no label fits."""
        spelled = spelled_alike(
            self.cells or [None] * len(self.texts), [*labels, NONE_FITS], separator
        )
        if self.cells is not None and not any(spelled):
            raise ValueError(f"Expected some answers in {self.name}. Received none.")
        no_label = {NONE_FITS} - set(labels)
        return [sorted(answer - no_label) if answer else None for answer in spelled]


def read_pile(
    file: str, column: tuple[str, ...], target_column: str | None = None, **how: Any
) -> PileFile:
    wanted: columns.Wanted = {"text": column, **({"label": target_column} if target_column else {})}
    with open_table(file, wanted, **how) as table:
        is_sheet = review_sheet.is_review_sheet(table)
        target_column = target_column or (review_sheet.ANSWER if is_sheet else None)
        text_of = columns.text_getter(table, "text", column)
        answer_of = target_column and columns.text_getter(table, "label", target_column)
        picked_of = is_sheet and columns.text_getter(table, "picked", review_sheet.PICKED)
        table.print_notes()
        pile = PileFile(table.name, [], [], None, set())
        cells = []
        for number, row in enumerate(table.rows(), table.header_row + 1):
            if text := text_of(row):
                pile.texts.append(text)
                pile.numbers.append(number)
                cells.append(answer_of(row) if answer_of else None)
                if picked_of and cells[-1]:
                    pile.picked.add(columns.loose_name(picked_of(row)))
    if not pile.texts:
        raise ValueError(f"Expected texts in {pile.name}. Received none that is not blank.")
    return dataclasses.replace(pile, cells=cells if target_column else None)


def free_destination(
    file: str, output: Path | None, overwrite: bool, format: str | None = None
) -> Destination:
    target = Destination(output, format, overwrite)
    target.check_is_free(file)
    return target


def answer_counts(
    labels: Collection[str], answers: list[list[str] | None], new: Collection[str]
) -> str:
    counts = Counter(dict.fromkeys(labels, 0))
    counts.update(label for answer in answers for label in answer or ())
    listed = [(name + " (new)" * (name in new), count) for name, count in counts.most_common()]
    asides = {"(no label fits)": answers.count([]), "(unanswered)": answers.count(None)}
    listed += [aside for aside in asides.items() if aside[1]]
    return count_table(f"{len(counts):,} labels, with their answers:", listed)


def as_answer(labels: Sequence[str]) -> str:
    """As a cell that reads back the same."""
    if len(labels) > 1:
        return json.dumps(labels, ensure_ascii=False)
    return labels[0] if labels else NONE_FITS

"""What `classify` and `tag` share: read a table, add a model's answers to each row, write it."""

import contextlib
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import click
from tqdm import tqdm

from natcat_tf.cli import options
from natcat_tf.cli.arguments import find_path
from natcat_tf.cli.other_languages import LanguageSample
from natcat_tf.cli.summary import Summaries, Summary
from natcat_tf.tables import columns, formats, reading
from natcat_tf.tables.destination import Destination
from natcat_tf.tables.journal import Answer, Journal
from natcat_tf.tables.repeats import skip_repeats
from natcat_tf.tables.table import Chunk, Table, is_disk_full

job_options = options.together(
    click.argument("arguments", nargs=-1, metavar="[FILE | TEXT...]"),
    click.option("--text", "texts", multiple=True, help="A text, even if it looks like a file."),
    options.columns,
    options.reading,
    click.option(
        "--output",
        "-o",
        type=click.Path(dir_okay=False, allow_dash=True),
        help="Write to this file, in its extension's format. A stopped run then resumes.",
    ),
    click.option(
        "--output-format",
        type=click.Choice(formats.OUTPUT_FORMATS),
        help="The output's format, where no extension gives it.",
    ),
    click.option("--overwrite", is_flag=True, help="Replace the output file if it exists."),
    click.option(
        "--values-only",
        is_flag=True,
        help="From xlsx to xlsx, write a new workbook of the sheet's values, not the whole one.",
    ),
    click.option(
        "--prefix", default="predicted_", show_default=True, help="Starts each new column's name."
    ),
)


class Annotator(NamedTuple):
    key: Any  # Stands for the weights, labels and options.
    columns: dict[str, type]  # Without the prefix; label, score and truncated are among them.
    # Must use nothing from earlier calls: the last digit of a score varies with its batch, and a
    # resumed run has to write the same file as an unbroken one.
    answer: Answer
    labels: Sequence[str] = ()
    # The labels of each, if there are several. Its label and score then start with its name.
    questions: Mapping[str, Sequence[str]] = {}
    english_only: bool = False


def ranked_columns(count: int) -> dict[str, type]:
    pairs = ([(f"top{n}", str), (f"top{n}_score", float)] for n in range(1, count + 1))
    return dict(column for pair in pairs for column in pair)


def ranked_cells(scores: Mapping[str, float], count: int) -> list[Any]:
    cells = [cell for name, score in list(scores.items())[:count] for cell in (name, short(score))]
    return cells + [None] * (2 * count - len(cells))


def short(score: float | None) -> float | None:
    return None if score is None else round(float(score), 4)


def run(
    load: Callable[[], Annotator],
    *,
    arguments: tuple[str, ...],
    texts: tuple[str, ...],
    column: tuple[str, ...],
    output: str | None,
    output_format: str | None,
    overwrite: bool,
    values_only: bool,
    prefix: str,
    **how: Any,
) -> None:
    """Calls `load` only once the input and output are known to be good."""
    started, languages = time.monotonic(), LanguageSample()
    path = find_path(arguments, texts, bool(column or how["format"] or how["sheet"]))
    target = Destination(
        Path(output) if output and output != "-" else None, output_format, overwrite, values_only
    )
    target.check_is_free(path)
    if path == "-" and sys.stdin.isatty():
        click.echo("Type one text a line; Ctrl-D ends.", err=True)

    with _explaining_a_stop(target), contextlib.ExitStack() as stack:
        if path is None:
            table = reading.table_of_texts([*arguments, *texts])
        else:
            # Rows on a pipe can bring new keys, which only JSON Lines can take on midway.
            live = target.path is None and output_format in (None, "jsonl")
            table = stack.enter_context(
                reading.open_table(path, {"text": column}, live=live, **how)
            )
        text_of = columns.text_getter(table, "text", column)
        target.check_holds(table, [f"{prefix}label", f"{prefix}score"])
        write = stack.enter_context(target.open(table))
        table.print_notes()
        if table.format not in ("txt", "folder", "eml", "mbox"):
            click.echo(f"Reading {_named(table, column)} of {table.name}.", err=True)

        annotator = load()
        added = {prefix + name: kind for name, kind in annotator.columns.items()}
        asked, answer = annotator.questions, annotator.answer
        summary = Summaries(asked) if asked else Summary(annotator.labels)
        if target.work_folder:
            answer = Journal(target.work_folder, [annotator.key, list(added)], answer)
        answer_rows = skip_repeats(answer, len(added))

        def chunks() -> Iterator[Chunk]:
            with _progress(table) as progress:
                for rows in table.chunks():
                    results = answer_rows(read := [text_of(row) for row in rows])
                    languages.add(read)
                    for text, cells in zip(read, results, strict=True):
                        summary.add(text, dict(zip(annotator.columns, cells, strict=True)))
                    if target.path is None and sys.stdout.isatty():
                        progress.clear()
                    yield rows, results
                    progress.update(len(rows))
            if table.count not in (None, summary.rows):
                raise OSError(f"Expected an input that stays as it is. {table.name} changed.")

        write(added, chunks())

    if isinstance(answer, Journal) and answer.reused:
        click.echo(f"Continued a run that had done {answer.reused:,} texts.", err=True)
    click.echo(summary, err=True)
    if annotator.english_only and (note := languages.note(time.monotonic() - started)):
        click.echo(note, err=True)


def _named(table: Table, column: tuple[str, ...]) -> str:
    places = [columns.find_column(table, "text", name) for name in columns.each_name(column)]
    names = [repr(".".join([table.columns[index], *keys])) for index, *keys in places]
    return f"the column{'s' * (len(names) > 1)} {' and '.join(names)}"


@contextlib.contextmanager
def _explaining_a_stop(target: Destination) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        if target.path:
            click.echo("\nRun the same command to continue from here.", err=True, nl=False)
        raise
    except OSError as error:
        if not is_disk_full(error):
            raise
        then = " No file was replaced; make room and run the same command to continue."
        raise OSError(
            f"Expected room on the disk for {target.path or 'the output'}, and in "
            f"{tempfile.gettempdir()}. Received: {error.strerror}.{then if target.path else ''}"
        ) from error


def _progress(table: Table) -> tqdm:
    return tqdm(
        total=table.count,
        unit=" rows",
        leave=False,
        delay=1,
        mininterval=0.2 if sys.stderr.isatty() else 10,
        disable=table.live and sys.stdout.isatty(),  # There the answers show the progress.
    )

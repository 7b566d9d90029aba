"""`natcat export`."""

import shlex
import textwrap
from pathlib import Path

import click

from natcat_tf.cli import options, questions


@click.command("export")
@click.argument("path", type=click.Path(file_okay=False, path_type=Path))
@options.label
@options.labels_file
@questions.option
@options.model
@options.multi_label
@options.min_score
@options.threshold
def command(
    path: Path,
    label: tuple[str, ...],
    labels_file: Path | None,
    questions_file: Path | None,
    model: str,
    multi_label: bool | None,
    min_score: float | None,
    threshold: float | None,
) -> None:
    """Write the next version of a SavedModel for TF Serving under PATH.

    Without labels, the exported model takes them with each request.

    \b
    natcat export serving/news -l sports -l business
    natcat export serving/any
    """
    labels = options.read_labels(label, labels_file)
    asked = questions.read(questions_file, labels)
    chosen = {"multi_label": multi_label, "min_score": min_score, "threshold": threshold}
    if settled := any(each is not None for each in (labels, asked, *chosen.values())):
        options.require_labels(model, labels or asked)
    click.echo("Exporting…", err=True)

    from natcat_tf import zoo
    from natcat_tf.export.server_files import COMMANDS

    loaded = zoo.load(model)
    version = (questions.fix(loaded, labels, asked, **chosen) if settled else loaded).export(path)
    commands = f"cd {shlex.quote(str(path.resolve()))}\n{(version / COMMANDS).read_text('utf-8')}"
    click.echo(f"Wrote {version}. To serve it and try it:\n\n{textwrap.indent(commands, '  ')}")

"""`natcat export`."""

import shlex
import textwrap
from pathlib import Path

import click

from natcat_tf.cli import options


@click.command("export")
@click.argument("path", type=click.Path(file_okay=False, path_type=Path))
@options.label
@options.labels_file
@options.model
@options.multi_label
@options.threshold
def command(
    path: Path,
    label: tuple[str, ...],
    labels_file: Path | None,
    model: str,
    multi_label: bool | None,
    threshold: float | None,
) -> None:
    """Write the next version of a SavedModel for TF Serving under PATH.

    Without labels, the exported model takes them with each request.

    \b
    natcat export serving/news -l sports -l business
    natcat export serving/any
    """
    labels = options.read_labels(label, labels_file)
    click.echo("Exporting…", err=True)
    if labels is None and multi_label is None and threshold is None:
        from natcat_tf import zoo

        version = zoo.load(model).export(path)
    else:
        version = options.load_classifier(model, labels, multi_label, threshold).export(path)

    from natcat_tf.export.server_files import COMMANDS

    commands = f"cd {shlex.quote(str(path.resolve()))}\n{(version / COMMANDS).read_text('utf-8')}"
    click.echo(f"Wrote {version}. To serve it and try it:\n\n{textwrap.indent(commands, '  ')}")

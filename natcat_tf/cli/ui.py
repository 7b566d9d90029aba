"""`natcat ui`."""

import secrets
import threading
import webbrowser
from pathlib import Path
from typing import Any

import click

from natcat_tf.cli import options
from natcat_tf.tables.layout import Layout


@click.command("ui")
@click.argument("file", required=False, type=click.Path(exists=True, path_type=Path))
@options.model
@options.precision
@click.option("--port", type=click.IntRange(0, 65_535), default=0, help="[default: a free one]")
@click.option("--browser/--no-browser", default=True, help="Open the page.  [default: browser]")
@click.option(
    "--work-folder",
    type=click.Path(file_okay=False, path_type=Path),
    help="Where labels and answers are kept.  [default: in the user's data folder]",
)
@options.columns
@options.reading
def command(
    file: Path | None,
    model: str,
    precision: Any,
    port: int,
    browser: bool,
    work_folder: Path | None,
    column: tuple[str, ...],
    **how: Any,
) -> None:
    """Sort FILE on a page in your browser: find labels, review rows and download the result.

    \b
    natcat ui
    natcat ui tickets.xlsx --precision int8
    """
    from natcat_tf.server import listening
    from natcat_tf.server.ui import app, job_store
    from natcat_tf.server.ui.job import Reading
    from natcat_tf.server.ui.workspace import Workspace

    reading = Reading(column, Layout(**how))
    store = job_store.JobStore(work_folder or job_store.default_folder())
    with listening.listen("127.0.0.1", port) as listener:
        click.echo(f"Loading {model}…", err=True)
        loaded = options.load_model(model, precision)
        if hasattr(loaded, "labels") or not loaded.stored.manifest.network.embeds:
            raise ValueError(
                "Expected a model that embeds texts and has no labels of its own, such as "
                f"e5-natcat or mini-natcat. Received: {loaded!r}"
            )
        space, token = Workspace(loaded, store), secrets.token_urlsafe()
        if file:
            space.open(
                job_store.id_of(file), file.resolve(), reading if reading != Reading() else None
            )
        url = f"{listening.url_of(listener)}/#token={token}"
        click.echo(f"Open {url}\nYour work is kept in {store.folder}. Ctrl-C stops it.", err=True)
        if browser:  # Some browsers' commands return only when they are closed.
            threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
        try:
            listening.run(app.create_app(space, token), listener)
        finally:
            space.encoder.stop()

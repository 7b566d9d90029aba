"""`natcat serve`."""

import re
from pathlib import Path
from typing import Any

import click

from natcat_tf.cli import options, questions


@click.command("serve")
@click.argument("model", default=options.DEFAULT_MODEL)
@options.label
@options.labels_file
@questions.option
@options.precision
@options.multi_label
@options.min_score
@options.threshold
@click.option("--name", help="The model's name in URLs.  [default: its folder's]")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=click.IntRange(0, 65_535), default=8501, show_default=True)
@click.option("--api-key", envvar="NATCAT_API_KEY", show_envvar=True, help="Callers' bearer token.")
@click.option("--no-api-key", is_flag=True, help="Answer anyone who can reach the address.")
@click.option(
    "--max-queue",
    type=click.IntRange(1),
    default=1_024,
    show_default=True,
    help="With this many rows waiting, callers get 503.",
)
def command(
    model: str,
    label: tuple[str, ...],
    labels_file: Path | None,
    questions_file: Path | None,
    precision: Any,
    name: str | None,
    host: str,
    port: int,
    api_key: str | None,
    no_api_key: bool,
    max_queue: int,
    **chosen: Any,
) -> None:
    """Answer TF Serving's REST requests with MODEL, a zoo name or a saved classifier.

    A model without labels takes them with each request.

    \b
    natcat serve tickets
    natcat serve e5-natcat -l sports -l business --name news
    """
    from natcat_tf import zoo
    from natcat_tf.server import listening
    from natcat_tf.server.rest import app, servable

    if api_key and no_api_key:
        raise ValueError("Expected an API key or --no-api-key. Received both.")
    if not (api_key or no_api_key or listening.is_loopback(host)):
        raise ValueError(
            f"Expected a key in NATCAT_API_KEY, since other machines can reach {host or 'it'}. "
            "To go without one, add --no-api-key."
        )
    if name is not None and not re.fullmatch(r"\w[\w.-]*", name, re.ASCII):
        raise ValueError(
            f"Expected a name of letters, digits, '_', '.' and '-'. Received: {name!r}"
        )
    servable.check_is_not_an_export(model)
    labels = options.read_labels(label, labels_file)
    asked = questions.read(questions_file, labels)
    with listening.listen(host, port) as listener:
        loaded = zoo.load(model, precision=precision)
        if any(each is not None for each in (labels, asked, *chosen.values())):
            loaded = questions.fix(loaded, labels, asked, **chosen)
        own_name, version = servable.name_and_version(model)
        served = servable.Servable(loaded, name or own_name, version)
        api = app.create_app(served, api_key=api_key, open_to_all=no_api_key, max_waiting=max_queue)
        url = listening.url_of(listener)
        click.echo(f"Serving {url}/v1/models/{served.name}:predict", err=True)
        click.echo(f"Try it at {url}/docs/. Ctrl-C stops it.", err=True)
        listening.run(api, listener)

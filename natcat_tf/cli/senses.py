"""`natcat senses`."""

import dataclasses
import io
import json
from typing import TYPE_CHECKING

import click
from click.core import ParameterSource

from natcat_tf import tables
from natcat_tf.cli import options
from natcat_tf.cli.arguments import find_path

if TYPE_CHECKING:
    from natcat_tf.senses import Disambiguation

SHOWN_DOMAINS = 5


@click.command("senses")
@click.argument("argument", metavar="[TEXT | FILE]", required=False)
@click.option("--text", help="A text, even if it looks like a file's name.")
@click.option(
    "--inventory",
    default="csi",
    show_default=True,
    help="csi (for non-commercial use), lexnames, or a table with the columns sense and domain.",
)
@click.option("--model", "-m", help="Show the label that this model gives, and what it attends to.")
@click.option("--word", "-w", "words", multiple=True, help="Show only this word's chosen sense.")
@click.option("--encoding", help="The file's encoding, if not Unicode or Windows-1252.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with every domain's votes.")
def command(
    argument: str | None,
    text: str | None,
    inventory: str,
    model: str | None,
    words: tuple[str, ...],
    encoding: str | None,
    as_json: bool,
) -> None:
    """Show one English text's domain, and the senses of its words in that domain.

    \b
    natcat senses "The tennis players walked onto the court for the final match."
    natcat senses article.txt --word court
    natcat senses article.txt --model pwsd-agnews
    """
    from natcat_tf import senses

    document = _read_document(argument, text, encoding)
    if model:
        given = click.get_current_context().get_parameter_source("inventory")
        if words or given != ParameterSource.DEFAULT:
            raise click.UsageError("--inventory and --word do not go with --model.")
        click.echo(_explain(model, document, as_json))
        return
    loaded = senses.load_inventory(inventory)
    found = senses.disambiguate(document, loaded)
    if words:
        chosen = {word: found.sense_of(word) for word in words}
        found = dataclasses.replace(found, senses=tuple(filter(None, chosen.values())))
        for word in (word for word, sense in chosen.items() if not sense):
            click.echo(f"No sense of {word!r} was kept.", err=True)
    if as_json:
        source = {"inventory": loaded.name, "non_commercial": loaded.non_commercial}
        click.echo(json.dumps(source | dataclasses.asdict(found)))
    else:
        click.echo(_describe(found))


def _read_document(argument: str | None, text: str | None, encoding: str | None) -> str:
    from natcat_tf.senses.partial_wsd import MAX_CHARACTERS

    arguments, texts = (() if given is None else (given,) for given in (argument, text))
    if arguments and texts:
        raise ValueError("Expected one text or one file. Received an argument and also --text.")
    if (path := find_path(arguments, texts, names_a_table=False)) is None:
        return argument or text or ""
    document = io.StringIO()
    with tables.open_table(path, {}, encoding=encoding, header=False) as table:
        if table.format != "txt":
            raise ValueError(
                f"Expected one document in plain text. Received many, as {table.format}: {path}"
            )
        for number, row in enumerate(table.rows()):
            document.write("\n" * bool(number) + row.cells[0])
            if document.tell() > MAX_CHARACTERS:
                break  # Enough to be refused.
    return document.getvalue()


def _explain(model: str, document: str, as_json: bool) -> str:
    from tabulate import tabulate

    classifier = options.load_model(model)
    if not classifier.stored.manifest.network.shows_senses:
        raise ValueError(f"Expected a sense classifier, such as pwsd-agnews. Received: {model}")
    found = classifier.explain(document)
    label, score = found.prediction.label, found.prediction.score
    if as_json:
        senses = [dataclasses.asdict(sense) | {"weight": weight} for sense, weight in found.senses]
        answer = {"label": label, "score": score, "domain": found.domain, "senses": senses}
        return json.dumps({"non_commercial": classifier.non_commercial} | answer)
    title = f"Label: {label} ({score:.3f})" if label else "No label"
    title += f"\nDomain: {found.domain}" if found.domain else ""
    rows = [(weight, sense.word, sense.name, sense.gloss) for sense, weight in found.senses]
    if not rows:
        return f"{title}\nIt had no senses to attend to."
    header = ["attention", "word", "sense", "gloss"]
    return f"{title}\n\n{tabulate(rows, header, floatfmt='.3f', disable_numparse=[1, 3])}"


def _describe(found: Disambiguation) -> str:
    from tabulate import tabulate

    if found.domain is None:
        return "No domain: the text has no noun that the inventory knows."
    top = found.votes[found.domain]
    tied = sum(count == top for count in found.votes.values()) > 1
    title = f"Domain: {found.domain}" + " (a tie, settled by which was voted for first)" * tied
    votes = list(found.votes.items())[:SHOWN_DOMAINS]
    senses = [(sense.position, sense.word, sense.name, sense.gloss) for sense in found.senses]
    parts = [title, tabulate(votes, ["domain", "votes"], disable_numparse=[0])]
    if senses:
        parts.append(tabulate(senses, ["at", "word", "sense", "gloss"], disable_numparse=[1, 3]))
    return "\n\n".join(parts)

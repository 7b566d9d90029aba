"""`natcat senses`."""

import dataclasses
import io
import json
from typing import TYPE_CHECKING

import click

from natcat_tf import tables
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
@click.option("--word", "-w", "words", multiple=True, help="Show only this word's chosen sense.")
@click.option("--encoding", help="The file's encoding, if not Unicode or Windows-1252.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with every domain's votes.")
def command(
    argument: str | None,
    text: str | None,
    inventory: str,
    words: tuple[str, ...],
    encoding: str | None,
    as_json: bool,
) -> None:
    """Show one English text's domain, and the senses of its words in that domain.

    \b
    natcat senses "The tennis players walked onto the court for the final match."
    natcat senses article.txt --word court
    """
    from natcat_tf import senses

    document = _read_document(argument, text, encoding)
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
    with tables.open_table(path, {}, encoding=encoding) as table:
        if table.format != "txt":
            raise ValueError(
                f"Expected one document in plain text. Received many, as {table.format}: {path}"
            )
        for number, row in enumerate(table.rows()):
            document.write("\n" * bool(number) + row.cells[0])
            if document.tell() > MAX_CHARACTERS:
                break  # Enough to be refused.
    return document.getvalue()


def _describe(found: "Disambiguation") -> str:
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

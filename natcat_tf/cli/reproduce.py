"""`natcat reproduce`: the papers' tables, measured again."""

import click


@click.group("reproduce")
def command() -> None:
    """Measure a table from one of the papers again."""


@command.command("pwsd-table3")
def pwsd_table3() -> None:
    """Partial WSD against WordNet's first sense, on five test sets.

    The test sets and CSI are read from NATCAT_DATA, or else downloaded.
    """
    from natcat_tf import senses
    from natcat_tf.evaluation import wsd

    senses.load_wordnet()  # If it is missing, say so before any download.
    click.echo(wsd.table3(senses.load_inventory("csi")))

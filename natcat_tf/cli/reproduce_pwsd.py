"""`natcat reproduce pwsd-…`: the tables of the paper on word sense knowledge."""

import click


@click.command("pwsd-table3")
def table3() -> None:
    """Partial WSD against WordNet's first sense, on five test sets.

    The test sets and CSI are read from NATCAT_DATA, or else downloaded.
    """
    from natcat_tf import senses
    from natcat_tf.evaluation import wsd

    senses.load_wordnet()  # If it is missing, say so before any download.
    click.echo(wsd.table3(senses.load_inventory("csi")))


COMMANDS = [table3]

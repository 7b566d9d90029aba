"""`natcat reproduce`: the papers' tables, measured again."""

import click

from natcat_tf.cli import reproduce_natcat, reproduce_pwsd


@click.group("reproduce", commands=[*reproduce_natcat.COMMANDS, *reproduce_pwsd.COMMANDS])
def command() -> None:
    """Measure a table from one of the papers again."""

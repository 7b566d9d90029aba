"""Partial WSD of a text (PWSD §2.2)."""

import os

from natcat_tf.senses.inventories import Inventory, load_inventory
from natcat_tf.senses.spacy_words import spacy_words
from natcat_tf.senses.voting import Disambiguation, vote
from natcat_tf.system.missing import Text, is_one_text

MAX_CHARACTERS = 1_000_000


def disambiguate(
    text: Text, inventory: Inventory | str | os.PathLike[str] = "csi"
) -> Disambiguation:
    """An English text's domain, the votes for each domain, and the senses in the winning one.

    >>> found = disambiguate("The tennis players walked onto the court for the final match.")
    >>> found.domain, found.sense_of("court").name
    ('SPORT_GAMES_AND_RECREATION_', 'court.n.04')
    """
    if not is_one_text(text):
        raise TypeError(f"Expected one text, as a string. Received a {type(text).__name__}.")
    text = text if isinstance(text, str) else ""
    if len(text) > MAX_CHARACTERS:
        raise ValueError(
            f"Expected a text of at most {MAX_CHARACTERS:,} characters. Received more."
        )
    if not isinstance(inventory, Inventory):
        inventory = load_inventory(inventory)
    return vote(list(spacy_words(text)), inventory)

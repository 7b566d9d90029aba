"""The senses that a classifier attends to."""

import copy

from natcat_tf.senses.inventories import load_inventory
from natcat_tf.senses.lexicon import load_lexicon
from natcat_tf.senses.spacy_words import spacy_words
from natcat_tf.senses.voting import (
    Candidates,
    Disambiguation,
    first_senses,
    vote_among,
    with_entries,
)

RULES = {"pwsd": vote_among, "first": first_senses}


class SenseFinder:
    """Gives a text's first `limit` senses.

    Args:
        rule: a key of `RULES`. With any other, no text has senses.
        nouns: "lookup" or "spacy".
    """

    def __init__(self, rule: str, nouns: str, inventory: str, limit: int) -> None:
        self.rule, self.limit = rule, limit
        self.uses_spacy = rule in RULES and nouns == "spacy"
        source = inventory if rule == "pwsd" else "lexnames"  # Only the vote reads domains.
        self.lexicon = load_lexicon(source) if rule in RULES and nouns == "lookup" else None
        self.inventory = load_inventory(source) if self.uses_spacy else None

    def __call__(self, text: str) -> Disambiguation:
        return self.choose(self.candidates(text), self.rule)

    def candidates(self, text: str) -> Candidates:
        if self.inventory:
            return with_entries(spacy_words(text), self.inventory)
        return self.lexicon.candidates(text) if self.lexicon else []

    def choose(self, candidates: Candidates, rule: str) -> Disambiguation:
        found = RULES[rule](candidates) if rule in RULES else Disambiguation(None, {}, ())
        return copy.replace(found, senses=found.senses[: self.limit])

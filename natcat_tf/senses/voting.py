"""The vote of PWSD's formula 1, on words from any tagger."""

import collections
import dataclasses
from collections.abc import Sequence
from typing import NamedTuple

from natcat_tf.senses.inventories import Inventory
from natcat_tf.senses.wordnet import synsets_of

# From universal tags. Names count as nouns, as they do in the WSD test sets.
WORDNET_POS = {"NOUN": "n", "PROPN": "n", "VERB": "v", "ADJ": "a", "ADV": "r"}


class Word(NamedTuple):
    text: str
    lemma: str  # In WordNet's spelling.
    pos: str  # WordNet's letter.
    position: int


@dataclasses.dataclass(frozen=True)
class Sense:
    word: str
    lemma: str
    position: int  # Of the word's first character.
    name: str  # Such as "court.n.04".
    gloss: str


@dataclasses.dataclass(frozen=True)
class Disambiguation:
    domain: str | None
    votes: dict[str, int]  # The winner first.
    senses: tuple[Sense, ...]  # In the order of the words, and for each word the commonest first.

    def sense_of(self, word: str) -> Sense | None:
        """The commonest kept sense of `word`, which is spelt as in the text or as its lemma."""
        wanted = word.lower()
        return next((s for s in self.senses if wanted in (s.word.lower(), s.lemma)), None)


def vote(words: Sequence[Word], inventory: Inventory) -> Disambiguation:
    """Each sense of each noun votes for its domains. Any word keeps its senses in the winner."""
    counts = collections.Counter(
        domain
        for word in words
        if word.pos == "n"
        for synset in synsets_of(word.lemma, word.pos)
        for domain in inventory.domains_of(synset)
    )
    votes = dict(counts.most_common())  # Stable, so a tie goes to the domain voted for first.
    winner = next(iter(votes), None)
    senses = tuple(
        Sense(word.text, word.lemma, word.position, synset.name(), synset.definition())
        for word in words
        for synset in synsets_of(word.lemma, word.pos)
        if winner in inventory.domains_of(synset)
    )
    return Disambiguation(winner, votes, senses)

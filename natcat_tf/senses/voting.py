"""The vote of PWSD's formula 1, on words from any tagger."""

import collections
import dataclasses
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from natcat_tf.senses.inventories import Inventory
from natcat_tf.senses.wordnet import synsets_of

# From universal tags. Names count as nouns, as they do in the WSD test sets.
WORDNET_POS = {"NOUN": "n", "PROPN": "n", "VERB": "v", "ADJ": "a", "ADV": "r"}
NO_DOMAIN = 0


class Word(NamedTuple):
    text: str
    lemma: str  # In WordNet's spelling.
    pos: str  # WordNet's letter.
    position: int


class Entry(NamedTuple):
    """What is known of a sense, whichever text it is in."""

    name: str
    gloss: str
    domains: tuple[str, ...]


type Candidates = Sequence[
    tuple[Word, Sequence[Entry]]
]  # A text's words, each with all its senses.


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


def elect(ballots: Any, ops: Any = np) -> Any:
    """The commonest of a text's `ballots`, which number domains from 1; of equals, the earliest.

    `ops` is NumPy, or `keras.ops` in an exported graph.
    """
    # Alone and last, this ballot wins only if there is no other.
    ballots = ops.concatenate([ballots, ops.array([NO_DOMAIN], "int32")])
    return ops.take(ballots, ops.argmax(ops.take(ops.bincount(ballots), ballots)))


def vote(words: Sequence[Word], inventory: Inventory) -> Disambiguation:
    """Each sense of each noun votes for its domains. Any word keeps its senses in the winner."""
    return vote_among(with_entries(words, inventory))


def vote_among(candidates: Candidates) -> Disambiguation:
    ballots = [
        domain
        for word, entries in candidates
        if word.pos == "n"
        for entry in entries
        for domain in entry.domains
    ]
    counts = collections.Counter(ballots)
    numbers = {domain: number for number, domain in enumerate(counts, 1)}
    winner = [None, *counts][elect(np.array([numbers[each] for each in ballots], np.int32))]
    senses = tuple(
        _sense(word, entry)
        for word, entries in candidates
        for entry in entries
        if winner in entry.domains
    )
    return Disambiguation(winner, dict(counts.most_common()), senses)


def first_senses(candidates: Candidates) -> Disambiguation:
    """The paper's control: no vote, and each word's commonest sense."""
    senses = tuple(_sense(word, entries[0]) for word, entries in candidates if entries)
    return Disambiguation(None, {}, senses)


def with_entries(words: Iterable[Word], inventory: Inventory) -> Candidates:
    return [(word, entries_of(word.lemma, word.pos, inventory)) for word in words]


def entries_of(lemma: str, pos: str, inventory: Inventory) -> list[Entry]:
    return [
        Entry(synset.name(), synset.definition(), inventory.domains_of(synset))
        for synset in synsets_of(lemma, pos)
    ]


def _sense(word: Word, entry: Entry) -> Sense:
    return Sense(word.text, word.lemma, word.position, entry.name, entry.gloss)

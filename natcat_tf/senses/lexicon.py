"""Nouns and their senses as one table, which is built from WordNet once and then cached."""

import contextlib
import hashlib
import re
from pathlib import Path

import msgspec
from tqdm import tqdm

from natcat_tf.senses.inventories import BUILT_IN, load_inventory
from natcat_tf.senses.noun_forms import noun_forms
from natcat_tf.senses.voting import Candidates, Entry, Word, entries_of
from natcat_tf.senses.wordnet import install_wordnet
from natcat_tf.system.cache import cache_dir
from natcat_tf.system.replacing import replace_file

# Trained models hold no lexicon, so they depend on this one staying as it is.
VERSION = 1
# Accented letters keep "café" in one piece. The class means the same to Python and to RE2.
LETTERS = "A-Za-z\u00c0-\u024f"
_WORD = re.compile(f"[{LETTERS}]+")


class Lexicon(msgspec.Struct, frozen=True):
    lemmas: dict[str, str]  # By a noun's form, in lower case.
    senses: dict[str, tuple[int, ...]]  # A lemma's places in `entries`, commonest first.
    entries: list[Entry]
    licence: str  # WordNet's, which must go with any copy.

    def candidates(self, text: str) -> Candidates:
        found = []
        for match in _WORD.finditer(text):
            if lemma := self.lemmas.get(match[0].lower()):
                entries = [self.entries[place] for place in self.senses[lemma]]
                found.append((Word(match[0], lemma, "n", match.start()), entries))
        return found


def load_lexicon(inventory: str) -> Lexicon:
    """The lexicon of "csi", "lexnames" or a table. Only the first call needs WordNet."""
    key = inventory
    if inventory not in BUILT_IN:
        key = hashlib.sha256(Path(inventory).read_bytes()).hexdigest()
    path = cache_dir("senses") / f"lexicon-{VERSION}-{key}.msgpack"
    with contextlib.suppress(FileNotFoundError, msgspec.DecodeError):  # Absent or damaged.
        return msgspec.msgpack.decode(path.read_bytes(), type=Lexicon)
    lexicon = build_lexicon(inventory)
    with replace_file(path) as new:
        new.write_bytes(msgspec.msgpack.encode(lexicon))
    return lexicon


def build_lexicon(source: str) -> Lexicon:
    wordnet, inventory, lemmas = install_wordnet(), load_inventory(source), noun_forms()
    places: dict[Entry, int] = {}
    senses = {
        lemma: tuple(places.setdefault(e, len(places)) for e in entries_of(lemma, "n", inventory))
        for lemma in tqdm(
            sorted(set(lemmas.values())), "Reading WordNet", leave=False, disable=None
        )
    }
    return Lexicon(lemmas, senses, list(places), wordnet.license())

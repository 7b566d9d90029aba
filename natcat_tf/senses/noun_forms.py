"""The spellings that WordNet mostly knows as nouns, which stand in for a tagger in a graph."""

import collections
import re
from collections.abc import Iterator

from natcat_tf.senses.wordnet import load_wordnet

SENSE_TYPES = {"1": "n", "2": "v", "3": "a", "4": "r", "5": "a"}
IRREGULAR_FILES = {"n": "noun.exc", "v": "verb.exc", "a": "adj.exc", "r": "adv.exc"}
INFLECTED_SHARE = 0.25  # WordNet counts lemmas, and "building" is only one form of "build".
# WordNet has no closed classes, so it knows "who" only as the World Health Organization.
FUNCTION_WORDS = re.compile(
    "ain|aren|can|despite|don|haven|his|isn|its|may|might|must|nobody|nothing|one|shan|somebody|"
    "someone|thou|thus|while|who|why|will|yes"
)
MIN_LETTERS = 3  # Most shorter words are function words, which it knows as symbols.


def noun_forms() -> dict[str, str]:
    """Each form that is a noun at least half of the time, and its commonest lemma as one."""
    uses = _uses()
    readings: dict[str, dict[tuple[str, str], float]] = collections.defaultdict(dict)
    for form, lemma, pos in _forms(uses):
        readings[form][lemma, pos] = uses[lemma, pos] * (1 if form == lemma else INFLECTED_SHARE)
    lemmas = {}
    for form, weights in readings.items():
        nouns = {lemma: weight for (lemma, pos), weight in weights.items() if pos == "n"}
        usable = len(form) >= MIN_LETTERS and not FUNCTION_WORDS.fullmatch(form)
        if usable and nouns and 2 * sum(nouns.values()) >= sum(weights.values()):
            lemmas[form] = max(nouns, key=nouns.__getitem__)
    return lemmas


def _uses() -> collections.Counter[tuple[str, str]]:
    """For each one-word lemma and part of speech, its tagged uses and one more for each sense."""
    uses: collections.Counter[tuple[str, str]] = collections.Counter()
    for key, _, _, count in _lines("index.sense"):
        lemma, _, rest = key.partition("%")
        if re.fullmatch("[a-z]+", lemma):
            uses[lemma, SENSE_TYPES[rest[0]]] += int(count) + 1
    return uses


def _forms(uses: collections.Counter[tuple[str, str]]) -> Iterator[tuple[str, str, str]]:
    """WordNet's rules for finding a form's lemma, run backwards."""
    rules = load_wordnet().MORPHOLOGICAL_SUBSTITUTIONS
    for lemma, pos in uses:
        yield lemma, lemma, pos
        # The rules for adjectives would make "owner" a comparative.
        for ending, base in rules[pos] if pos in "nv" else ():
            if lemma.endswith(base):
                yield lemma.removesuffix(base) + ending, lemma, pos
    for pos, name in IRREGULAR_FILES.items():
        for form, *lemmas in _lines(name):
            if re.fullmatch("[a-z]+", form):
                yield from ((form, lemma, pos) for lemma in lemmas if (lemma, pos) in uses)


def _lines(name: str) -> Iterator[list[str]]:
    with load_wordnet().open(name) as file:
        return map(str.split, file.read().splitlines())

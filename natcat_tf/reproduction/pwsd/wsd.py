"""PWSD's Table 3: partial WSD against WordNet's first sense, on the all-words test sets."""

import collections
import dataclasses
import statistics
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from scipy.stats import binomtest
from tabulate import tabulate

from natcat_tf.senses import Inventory, load_wordnet
from natcat_tf.senses.voting import WORDNET_POS, Word, vote
from natcat_tf.senses.wordnet import synsets_of

TEST_SETS = {
    "SE2": "senseval2",
    "SE3": "senseval3",
    "SE07": "semeval2007",
    "SE13": "semeval2013",
    "SE15": "semeval2015",
}
HEADER = (
    "\nSet",
    "All\ninstances",
    "PWSD\ninstances",
    "Paper's rules:\nWN 1st",
    "\nPWSD",
    "Like for like:\nWN 1st",
    "\nPWSD",
)


@dataclasses.dataclass(frozen=True)
class Instance:
    """An annotated word. Senses go by their synsets' names."""

    gold: list[str]
    kept: list[str]  # By partial WSD, commonest first; empty where it gives no answer.
    first: str | None  # WordNet's.

    def hits_by_the_papers_rules(self) -> tuple[bool, bool]:
        """The baseline's and PWSD's. Only the first gold sense counts, and any kept one may hit."""
        return self.first == self.gold[0], self.gold[0] in self.kept

    def hits_like_for_like(self) -> tuple[bool, bool]:
        """The baseline's and PWSD's. Each gives one sense, and any gold sense counts."""
        return self.first in self.gold, self.kept[0] in self.gold


def document_instances(document: Mapping[str, Any], inventory: Inventory) -> Iterator[Instance]:
    """Disambiguates an example of a `wsd` dataset, with its own lemmas and tags."""
    tokens = zip(document["words"], document["lemmas"], document["pos"], strict=True)
    words = [
        Word(text, lemma, WORDNET_POS[tag], number)
        for number, (text, lemma, tag) in enumerate(tokens)
        if tag in WORDNET_POS
    ]
    kept = collections.defaultdict(list)
    for sense in vote(words, inventory).senses:
        kept[sense.position].append(sense.name)
    for word in words:
        if keys := document["senses"][word.position].split():
            gold = [load_wordnet().synset_from_sense_key(key).name() for key in keys]
            first = next((synset.name() for synset in synsets_of(word.lemma, word.pos)), None)
            yield Instance(gold, kept[word.position], first)


def table3(inventory: Inventory) -> str:
    """Measures the five test sets, and gives the table and what it shows."""
    import tfds_builders

    sets, notes = {}, []
    for title, name in TEST_SETS.items():
        dataset = tfds_builders.prepare(f"wsd/{name}")
        documents = tfds_builders.examples(dataset, "test")
        sets[title] = [each for doc in documents for each in document_instances(doc, inventory)]
        if dataset.unofficial_splits:
            notes.append(f"The files of {title} are not the published ones.")
    return "\n".join([report(sets), *notes])


def report(sets: Mapping[str, Sequence[Instance]]) -> str:
    everything = [instance for instances in sets.values() for instance in instances]
    rows = [_row(title, instances) for title, instances in {**sets, "ALL": everything}.items()]
    table = tabulate(rows, HEADER, floatfmt=".3f", intfmt=",", missingval="-")
    answered = [instance for instance in everything if instance.kept]
    return f"{table}\n\n{_difference(answered)}" if answered else table


def _row(title: str, instances: Sequence[Instance]) -> list[Any]:
    hits = [(*i.hits_by_the_papers_rules(), *i.hits_like_for_like()) for i in instances if i.kept]
    return [title, len(instances), len(hits), *map(statistics.fmean, zip(*hits, strict=True))]


def _difference(answered: Sequence[Instance]) -> str:
    papers = [instance.hits_by_the_papers_rules() for instance in answered]
    fair = [instance.hits_like_for_like() for instance in answered]
    lead, fair_lead = (100 * statistics.fmean(b - a for a, b in hits) for hits in (papers, fair))
    wins, losses = fair.count((False, True)), fair.count((True, False))
    p = binomtest(wins, wins + losses).pvalue if wins + losses else 1
    guesses = statistics.fmean(len(instance.kept) for instance in answered)
    return (
        f"PWSD minus the first sense is {lead:+.1f} points by the paper's rules, which let PWSD "
        f"hit with any of the senses it keeps ({guesses:.2f} a word) and count only the first gold "
        f"sense; with one sense each and any gold sense counted, it is {fair_lead:+.1f} "
        f"(McNemar's exact test, p = {p:.2f})."
    )

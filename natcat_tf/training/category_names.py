"""Turns NatCat's category names into the kind of labels that people write."""

import collections
import functools
import math
import re
from collections.abc import Callable, Iterable
from typing import Any

MIN_WORD_COUNT = 12
_SHORT_WORD = re.compile("a|i|a[nst]|b[ey]|[dgnt]o|i[nst]|m[ey]|o[fnr]|tv|u[kps]|we")
# WordNet's top levels ("entity", "object", "whole") describe everything.
MIN_DEPTH = 4
HYPERNYM_STEPS = 4
# Where a category's head noun ends: "wrestlers at the 1988 olympics", "ships built in kiel".
_AFTER_HEAD = re.compile(r" (?:of|in|from|by|at|for|on|about|with|to|who|\w{3,}ed) |[,(]")


def word_splitter(texts: Iterable[str]) -> Callable[[str], str]:
    """Gives a function from "worldnews" to "world news", by word frequencies in `texts`."""
    counts = collections.Counter(w for text in texts for w in re.findall("[a-z]+", text.lower()))
    total = counts.total()
    cost = {
        word: math.log(total / count)
        for word, count in counts.items()
        if count >= MIN_WORD_COUNT and (len(word) > 2 or _SHORT_WORD.fullmatch(word))
    }

    @functools.cache
    def cheapest(letters: str) -> tuple[float, str]:
        splits = [(cost.get(letters, math.inf), letters)]
        for end in range(1, len(letters)):
            if letters[:end] in cost:
                rest_cost, rest = cheapest(letters[end:])
                splits.append((cost[letters[:end]] + rest_cost, f"{letters[:end]} {rest}"))
        return min(splits)

    def split(match: re.Match[str]) -> str:
        price, words = cheapest(match[0])
        return match[0] if price == math.inf else words

    return functools.cache(lambda name: re.sub("[a-z]{6,40}", split, name))


def broadener(wordnet: Any) -> Callable[[str], tuple[str, ...]]:
    """Gives a function from "olympic wrestlers of germany" to "wrestler", "combatant", ...

    A plural head noun says what kind of thing an article is about. Its WordNet hypernyms stand in
    for parent categories, which a dump without category pages lacks.
    """

    @functools.cache
    def kinds(plural: str) -> tuple[str, ...]:
        singular = wordnet.morphy(plural.removesuffix("s"), "n") or wordnet.morphy(plural, "n")
        if not plural.endswith("s") or singular in (None, plural):
            return ()
        senses = [
            sense for sense in wordnet.synsets(singular, "n") if not sense.instance_hypernyms()
        ]
        names = [singular]
        for _ in range(HYPERNYM_STEPS):
            # NLTK gives them in an order that changes from one process to the next.
            above = sorted(senses[0].hypernyms()) if senses else []
            senses = [sense for sense in above if sense.min_depth() >= MIN_DEPTH]
            names += [sense.lemma_names()[0].replace("_", " ").lower() for sense in senses]
        return tuple(names)

    return lambda category: kinds(_AFTER_HEAD.split(category)[0].strip().rpartition(" ")[2])

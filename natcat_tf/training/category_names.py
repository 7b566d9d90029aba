"""Turns NatCat's category names into the kind of labels that people write."""

import functools
import re
from collections.abc import Callable
from typing import Any

# WordNet's top levels ("entity", "object", "whole") describe everything.
MIN_DEPTH = 4
HYPERNYM_STEPS = 4
# Where a category's head noun ends: "wrestlers at the 1988 olympics", "ships built in kiel".
_AFTER_HEAD = re.compile(r" (?:of|in|from|by|at|for|on|about|with|to|who|\w{3,}ed) |[,(]")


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

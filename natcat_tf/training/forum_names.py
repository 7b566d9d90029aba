"""Finds the words in forums' names, as "world news" in "worldnews"."""

import collections
import functools
import itertools
import math
import re
from collections.abc import Iterable

from natcat_tf.training.documents import Document

MAX_LETTERS = 60
# Short runs of letters turn up by chance, so they need more evidence of being words: this share
# of all words, by their length.
MIN_SHARE = {1: 2e-3, 2: 4e-4, 3: 3e-5}
MIN_COUNT = 3
OWN_COUNT = 3  # Or so many uses in the forum itself.
OWN_WEIGHT = 0.3
# In nats, beside the words' own improbability.
CUT_COST = 1.0
SHORT_COST = 3.0  # For one or two letters, unless they are known to follow the word before.
JOIN_COST = 4.0
JOIN_RATIO = 10  # How much commoner a name must be as one word, to lose the spaces that it has.

_WORD = re.compile("[a-z]+")


class NameSplitter:
    """Takes the likeliest words, judging by all the texts and by those of the forum itself.

    So "exmormon" finds "mormon" in its own posts. A name with no likely reading stays whole.
    """

    def __init__(self, documents: Iterable[Document]) -> None:
        self.words = collections.Counter[str]()
        self.pairs = collections.Counter[tuple[str, str]]()
        self.texts = collections.defaultdict[str, list[str]](list)
        for document in documents:
            words = _words(document.text)
            self.words.update(words)
            self.pairs.update(itertools.pairwise(words))
            for name in document.categories:
                self.texts[name].append(document.text)
        self.total = max(self.words.total(), 1)
        self._split = functools.cache(self._split_name)

    def __call__(self, name: str) -> str:
        return self._split(name)

    def _split_name(self, name: str) -> str:
        own = collections.Counter(w for text in self.texts.get(name, ()) for w in _words(text))
        return re.sub("[a-z]+(?: [a-z]+)*", lambda run: self._likeliest(run[0], own), name)

    def _likeliest(self, given: str, own: collections.Counter[str]) -> str:
        """The spaces that are `given` came from capitals, and "WikiLeaks" is still one word."""
        parts, letters = given.split(), given.replace(" ", "")
        if not 4 < len(letters) <= MAX_LETTERS:
            return given
        spaces = set(itertools.accumulate(map(len, parts), initial=0))
        own_total = own.total() + 200  # A few posts say little.

        @functools.cache
        def cheapest(start: int, before: str) -> tuple[float, tuple[str, ...]]:
            options = [(math.inf if start < len(letters) else 0.0, tuple[str, ...]())]
            for end in range(start + 1, len(letters) + 1):
                word, joins = letters[start:end], sum(start < space < end for space in spaces)
                as_given = not joins and start in spaces and end in spaces
                cost = self._cost(word, before, own[word], own_total, as_given=as_given)
                if word == letters:  # A forum calls itself by its name, so that is weighed below.
                    cost = _unknown_cost(word) if as_given else math.inf
                if cost < math.inf:
                    rest, words = cheapest(end, word)
                    cost += JOIN_COST * joins + CUT_COST * (end not in spaces)
                    options.append((cost + rest, (word, *words)))
            return min(options)

        words = cheapest(0, "")[1]
        apart = min((self.pairs[pair] for pair in itertools.pairwise(words)), default=0)
        is_one_word = self.words[letters] > (apart if len(parts) == 1 else JOIN_RATIO * (apart + 1))
        return letters if is_one_word else " ".join(words)

    def _cost(self, word: str, before: str, own: int, own_total: int, *, as_given: bool) -> float:
        count = self.words[word]
        common = count >= max(MIN_COUNT, MIN_SHARE.get(len(word), 0) * self.total)
        unknown = _unknown_cost(word) if as_given else math.inf
        if not (common or (count and as_given) or (own >= OWN_COUNT and len(word) > 1)):
            return unknown
        share = OWN_WEIGHT * own / own_total + (1 - OWN_WEIGHT) * count / self.total
        if pair := self.pairs[before, word]:
            share = (share + pair / (self.words[before] + 20)) / 2
        cost = -math.log(share) + SHORT_COST * (len(word) < 3 and not pair and not as_given)
        return min(cost, unknown)


def _unknown_cost(word: str) -> float:
    return 13 + 1.5 * len(word)


def _words(text: str) -> list[str]:
    """Links are left out, since they hold names that are run together."""
    return _WORD.findall(re.sub(r"\b(?:https?://|www\.|r/)\S+|['’]s?", "", text.lower()))

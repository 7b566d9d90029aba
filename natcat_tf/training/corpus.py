"""One source's training examples: each a text and the label that was drawn for it."""

import collections
import functools
import itertools
import math
import random
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from natcat_tf.training.documents import Document
from natcat_tf.training.recipe import Data
from natcat_tf.training.word_lists import CATCH_ALLS, topics

# Probabilities [rows, labels] that labels fit some of a corpus's texts.
type SoftTargets = Callable[[Sequence[int], Sequence[str]], np.ndarray]
type Kinds = Callable[[str], tuple[str, ...]]

TOPIC_SHARE = 0.5
KIND_SHARE = 0.55


@dataclass(frozen=True)
class Corpus:
    data: Data
    documents: list[Document]  # Their categories are all that is known to fit.
    positives: list[str]
    negatives: list[str]  # Drawn from evenly, so a name's repeats are its weight.
    catch_alls: tuple[str, ...] = CATCH_ALLS
    ordered: bool = False  # Whether neighbours belong in one batch.
    soft_targets: SoftTargets | None = None
    soft_weight: float = 0.0
    near_misses: list[list[str]] | None = None  # For each text, labels that almost fit.
    related: Callable[[str], list[str]] | None = None  # For a label, others like it.

    @functools.cached_property
    def texts(self) -> list[str]:
        return [document.text for document in self.documents]

    @property
    def names(self) -> list[str]:
        """The labels that a user might name. Those drawn only once are mostly proper names."""
        counts = collections.Counter(self.positives)
        return [name for name in self.positives if counts[name] > min(2, len(self.texts) // 1000)]


def draw_corpus(data: Data, documents: list[Document], kinds: Kinds | None, seed: int) -> Corpus:
    """Takes `data.texts` documents, going round again if there are too few."""
    counts = collections.Counter(name for document in documents for name in document.categories)
    chosen = list(itertools.islice(itertools.cycle(documents), data.texts or len(documents)))
    rng = random.Random(seed)
    positives = []
    for row, document in enumerate(chosen):
        if kinds and len(document.categories) == 1:
            positive, chosen[row] = _draw_topic(document, rng)
        elif kinds:
            positive, chosen[row] = _draw_broad(document, kinds, counts, rng)
        else:
            positive = rng.choice(document.categories)
        positives.append(positive)
    return Corpus(
        data, chosen, positives, positives if data.negatives == "by_frequency" else list(counts)
    )


def _draw_topic(document: Document, rng: random.Random) -> tuple[str, Document]:
    """A forum's name, or a topic that it falls under."""
    (name,) = document.categories
    above = topics(name)
    positive = rng.choice(above) if above and rng.random() < TOPIC_SHARE else name
    return positive, document._replace(categories=(name, *above))


def _draw_broad(
    document: Document, kinds: Kinds, counts: collections.Counter[str], rng: random.Random
) -> tuple[str, Document]:
    """A label such as people write, and the document with all such among its categories."""
    support = collections.Counter(kind for name in document.categories for kind in kinds(name))
    heads = (
        head for name in document.categories for head in dict.fromkeys((name, *kinds(name)[:1]))
    )
    above = collections.Counter(topic for head in heads for topic in topics(head))
    main = [topic for topic, count in above.items() if count >= max(2, max(above.values()) / 2)]
    # A kind that one category alone suggests is often the wrong sense of its noun.
    opening = document.text[:300].lower()
    sure = {kind: count for kind, count in support.items() if count > 2 or kind in opening}
    if main and rng.random() < TOPIC_SHARE / 2:
        positive = rng.choice(main)
    elif sure and rng.random() < KIND_SHARE:
        weights = [math.sqrt(count) * (1 + 2 * (kind in opening)) for kind, count in sure.items()]
        (positive,) = rng.choices(list(sure), weights)
    else:
        weights = [_topicality(name, counts[name]) for name in document.categories]
        (positive,) = rng.choices(document.categories, weights)
    return positive, document._replace(categories=(*document.categories, *support, *above))


def _topicality(name: str, count: int) -> float:
    """Low for one-off names, ever-present ones ("living people"), dates and long phrases."""
    weight = min(1.0, count / 12) * min(1.0, 150 / count)
    return weight * (0.1 if re.search(r"\d", name) else 1) * (0.1 if name.count(" ") > 3 else 1)

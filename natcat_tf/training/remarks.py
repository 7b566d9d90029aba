"""Made-up opinions: model-written sentences with WordNet's words in their gaps.

NatCat's titles and stubs hardly praise or complain, so a student would never see how its teacher
reads a review.
"""

import collections
import random
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from natcat_tf.training.teacher import Teacher
from natcat_tf.training.word_lists import REMARKS, THINGS

CHARGED_SHARE = 0.8  # These gaps get one of the words that judge most.
CHARGED_WORDS = {"adjective": 2500, "adverb": 400, "quality": 600, "verb": 400}
SENTENCES = (1, 1, 1, 1, 2, 2, 3, 5)


def remarks(count: int, wordnet: Any, teacher: Teacher, seed: int) -> list[str]:
    words = _words(wordnet, teacher)
    good, bad = teacher.label_vectors(["good, I like it", "bad, I dislike it"])
    charged = {}
    for gap, size in CHARGED_WORDS.items():
        leaning = teacher.label_vectors(words[gap]) @ (good - bad)
        order = np.argsort(leaning, kind="stable")
        charged[gap] = [words[gap][i] for i in (*order[: size // 2], *order[-size // 2 :])]
    rng = random.Random(seed)

    def fill(gap: re.Match[str]) -> str:
        strong = gap[1] in charged and rng.random() < CHARGED_SHARE
        return rng.choice((charged if strong else words)[gap[1]])

    texts = (" ".join(rng.sample(REMARKS, rng.choice(SENTENCES))) for _ in range(count))
    return [re.sub(r"\{(\w+)\}", fill, text) for text in texts]


def _words(wordnet: Any, teacher: Teacher) -> dict[str, Sequence[str]]:
    """For each kind of gap, the words that are common enough to have a piece or two."""
    gaps = {"adj.all": "adjective", "adv.all": "adverb", "verb.emotion": "verb"}
    gaps |= {"noun.attribute": "quality", "noun.feeling": "quality", "verb.change": "verb"}
    found: dict[str | None, set[str]] = collections.defaultdict(set)
    for sense in wordnet.all_synsets():
        gap = gaps.get(sense.lexname(), "noun" if sense.pos() == "n" else None)
        found[gap].update(name for name in sense.lemma_names() if re.fullmatch("[a-z]{3,}", name))
    words: dict[str, Sequence[str]] = {"thing": THINGS}
    for gap in (*CHARGED_WORDS, "noun"):
        names, most = sorted(found[gap]), 2 if gap in ("adjective", "adverb") else 1
        pieces = teacher.engine.tokenizer(names)
        words[gap] = [n for n, ids in zip(names, pieces, strict=True) if len(ids) <= most] or names
    return words

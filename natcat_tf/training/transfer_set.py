"""What a student reads, each with its teacher's vector."""

import collections
import random
from typing import Any, NamedTuple

import numpy as np

from natcat_tf.senses import load_wordnet
from natcat_tf.text.wording import plain_label, plain_text
from natcat_tf.training.recipe import Recipe
from natcat_tf.training.remarks import remarks
from natcat_tf.training.sources import read_corpora
from natcat_tf.training.teacher import Teacher
from natcat_tf.training.word_lists import CATCH_ALLS, NO_TONE, TONES

GLOSS_TOKENS, REMARK_TOKENS = 32, 64


class Source(NamedTuple):
    texts: list[str]
    max_tokens: int
    vectors: np.ndarray
    labels: list[int]  # For each text, the row of a label that may well fit it.


class TransferSet(NamedTuple):
    sources: list[Source]
    labels: list[str]
    label_counts: np.ndarray
    label_vectors: np.ndarray


def gather_transfer_set(recipe: Recipe, teacher: Teacher) -> TransferSet:
    """The recipe's data, and the glosses and remarks that its `[student]` table asks for."""
    assert recipe.student
    seed, extra = recipe.training.seed, recipe.student
    corpora, _ = read_corpora(recipe, teacher)
    counts = collections.Counter(name for corpus in corpora for name in corpus.positives)
    counts.update([*TONES, *NO_TONE, *CATCH_ALLS])
    names = sorted(counts)
    vectors, place = teacher.label_vectors(names), {name: row for row, name in enumerate(names)}

    def source(texts: list[str], max_tokens: int, labels: list[str]) -> Source:
        rows = {text: row for row, text in enumerate(dict.fromkeys(texts))}
        taught = teacher.text_vectors(list(rows), max_tokens)[[rows[text] for text in texts]]
        return Source(texts, max_tokens, taught, [place[name] for name in labels])

    sources = [
        source([document.text for document in c.documents], c.data.max_tokens, c.positives)
        for c in corpora
    ]
    rng = random.Random(seed)
    if extra.glosses:
        texts = glosses(extra.glosses, load_wordnet(), seed)
        sources.append(source(texts, GLOSS_TOKENS, rng.choices(TONES, k=len(texts))))
    if extra.remarks:
        texts = remarks(extra.remarks, load_wordnet(), teacher, seed)
        sources.append(source(texts, REMARK_TOKENS, rng.choices(TONES, k=len(texts))))
    return TransferSet(sources, names, np.array([counts[name] for name in names]), vectors)


def glosses(count: int, wordnet: Any, seed: int) -> list[str]:
    """Definitions and usage examples, which hold words that titles and stubs seldom do.

    Senses in common use are likelier, and so are adjectives, which carry judgements.
    """
    rng, entries = random.Random(seed), []
    for sense in wordnet.all_synsets():
        word = plain_label(sense.lemmas()[0].name())
        weight = 1 + 4 * any(lemma.count() for lemma in sense.lemmas()) + 4 * (sense.pos() in "as")
        for text in (f"{word}: {sense.definition()}", *sense.examples()):
            entries.append((rng.expovariate(weight), plain_text(text)))
    return [text for _, text in sorted(entries)[:count]]

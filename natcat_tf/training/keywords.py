"""Examples whose label is a few of the text's own words, as the names of intents often are.

Categories are broad nouns. A model that sees only those forgets how "pay bill" differs from
"bill due".
"""

import collections
import itertools
import random
import re

from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from natcat_tf.training.corpus import Corpus
from natcat_tf.training.documents import Document
from natcat_tf.training.recipe import Data

WORD = re.compile(r"[a-z][a-z'0-9]+")
PHRASE_SHARE = 0.25  # These keep their stop words: "how old", "where to stay".
HIDDEN_SHARE = 0.25  # These lose a keyword from the text, so that it has to be inferred.
COMMON_COUNT = 40  # Rarer words are mostly names and jargon, which labels seldom hold.


def keyword_corpus(data: Data, documents: list[Document], seed: int) -> Corpus:
    rng = random.Random(seed)
    counts = collections.Counter(w for doc in documents for w in WORD.findall(doc.text.lower()))
    drawn = (_draw(document, data.max_tokens, counts, rng) for document in documents)
    examples = list(itertools.islice(filter(None, drawn), data.texts))
    if not examples:
        raise ValueError(f"Expected short texts to take keywords from. Received none: {data.name}")
    # Keywords of texts on the same subject are the negatives that teach something.
    examples.sort(key=lambda example: example[0])
    _, chosen, labels = map(list, zip(*examples, strict=True))
    return Corpus(data, chosen, labels, labels, ordered=True)


def _draw(
    document: Document, max_words: int, counts: collections.Counter[str], rng: random.Random
) -> tuple[str, Document, str] | None:
    """The subject, the text with all its keywords as categories, and a label."""
    text, words = document.text, WORD.findall(document.text.lower())
    content = list(dict.fromkeys(word for word in words if word not in ENGLISH_STOP_WORDS))
    if len(content) < 3 or len(text) > 4 * max_words:
        return None
    weights = [min(counts[word], COMMON_COUNT) for word in content]
    picked = list(dict.fromkeys(rng.choices(content, weights, k=rng.choice([1, 2, 2, 3]))))
    kind = rng.random()
    if kind < PHRASE_SHARE:
        end = max(words.index(picked[0]) + 1, 2)
        picked = words[max(0, end - rng.randint(2, 4)) : end]
    elif kind < PHRASE_SHARE + HIDDEN_SHARE:
        text = re.sub(rf"\b{picked[0]}\b ?", "", text, flags=re.IGNORECASE)
    return document.categories[0], Document(text, tuple(content)), " ".join(picked)

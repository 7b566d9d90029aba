"""A text's nouns, verbs, adjectives and adverbs, as spaCy finds them."""

import functools
import re
from collections.abc import Iterator
from typing import Any

from tqdm import tqdm

from natcat_tf.senses.voting import WORDNET_POS, Word
from natcat_tf.senses.wordnet import load_wordnet
from natcat_tf.system.extras import require

SPACY_MODEL = "en_core_web_sm"
# Spacing would sway the tags, so spaCy sees these runs with one space between. They are short
# because its tokenizer takes quadratic time on punctuation, and it fails on half a surrogate pair.
RUN = re.compile(r"[^\s\ufeff\u200b\ud800-\udfff]{1,200}")
RUNS_AT_ONCE = 500  # The tagger needs kilobytes a token.


def spacy_words(text: str) -> Iterator[Word]:
    tagger, wordnet = _load_tagger(SPACY_MODEL), load_wordnet()
    runs, end = RUN.findall(text), 0
    for first in tqdm(range(0, len(runs), RUNS_AT_ONCE), "Tagging", leave=False, delay=3):
        for token in tagger(" ".join(runs[first : first + RUNS_AT_ONCE])):
            position = text.index(token.text, end)
            end = position + len(token)
            pos = WORDNET_POS.get(token.pos_)
            # spaCy leaves the plural on what it takes for a name, as in a headline.
            if pos and (lemma := wordnet.morphy(token.lemma_.lower(), pos)):
                yield Word(token.text, lemma, pos, position)


@functools.cache
def _load_tagger(model: str) -> Any:
    spacy = require("spacy", "senses")
    try:
        return spacy.load(model, exclude=["parser", "senter", "ner"])
    except OSError as error:
        raise FileNotFoundError(
            f"This needs spaCy's English model. Install it with: python -m spacy download {model}"
        ) from error

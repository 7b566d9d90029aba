"""The words and short phrases that set each group of texts apart."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer

READ_CHARACTERS = 1_000
MAX_WORDS, MAX_CHARACTERS = 3, 40
PHRASES_A_GROUP = 20
MIN_TEXTS = 3  # A label is saved with a classifier, so it must not give one text away.
_NOT_PROSE = re.compile(r"(?<!\S)\S*(?:[@\\]|://)\S*|&\w+;")
_CLAUSE = re.compile(r"(?:\b[^\W\d_]{2,}(?:['’]\w+)?\b ?|\ba )+")
_FILLERS = {"did", "does", "dont", "hello", "hi", "im", "just", "know", "let", "like", "need"}
_FILLERS |= {"tell", "thanks", "want", *ENGLISH_STOP_WORDS}


def typical_phrases(texts: Sequence[str], groups: np.ndarray) -> dict[str, np.ndarray]:
    """For each phrase, the share of each group's texts that have it."""
    if not any(next(_phrases(text), None) for text in texts):
        return {}
    counter = CountVectorizer(analyzer=_phrases, binary=True)
    members = csr_array((np.ones(len(groups)), (groups, np.arange(len(groups)))))
    found = counter.fit_transform(texts)
    common = np.flatnonzero(np.asarray(found.sum(axis=0)).ravel() >= MIN_TEXTS)
    counts = (members @ found[:, common]).toarray()
    shares = counts / np.maximum(members.sum(axis=1), 1)[:, None]
    telling = shares * counts / counts.sum(axis=0)
    best = np.unique(np.argsort(-telling, axis=1, kind="stable")[:, :PHRASES_A_GROUP])
    phrases = counter.get_feature_names_out()[common]
    return {phrases[column]: shares[:, column] for column in best}


def _phrases(text: str) -> Iterator[str]:
    prose = _NOT_PROSE.sub(".", " ".join(text[:READ_CHARACTERS].lower().split()))
    for clause in _CLAUSE.findall(prose):
        words = clause.split()
        edges = [
            place for place, word in enumerate(words) if word.isalpha() and word not in _FILLERS
        ]
        for number, first in enumerate(edges):
            for last in edges[number : number + MAX_WORDS]:
                phrase = " ".join(words[first : last + 1])
                if last - first < MAX_WORDS and len(phrase) <= MAX_CHARACTERS:
                    yield phrase

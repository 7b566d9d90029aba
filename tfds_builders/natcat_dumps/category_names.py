"""Breaking long category names into shorter ones, at stop words and by named entities."""

import functools
import itertools
import re
from collections.abc import Iterator, Sequence
from typing import Any

import nltk
import spacy
from nltk.corpus.reader import WordListCorpusReader
from nltk.corpus.util import LazyCorpusLoader

SPACY_MODEL = "en_core_web_sm"
# The recogniser of this model has its own token encoder, so it needs none of these.
_UNUSED_COMPONENTS = ["tok2vec", "tagger", "parser", "senter", "attribute_ruler", "lemmatizer"]


def english_stop_words(folders: Sequence[str]) -> frozenset[str]:
    """NLTK's list, from one of `folders` or from wherever NLTK keeps its data."""
    usual = list(nltk.data.path)
    nltk.data.path[:0] = folders  # NLTK reads only what is on this list.
    try:
        # A loader of our own, since nltk.corpus.stopwords sticks to the first folder it finds.
        corpus = LazyCorpusLoader("stopwords", WordListCorpusReader, ["english"])
        return frozenset(corpus.words())
    except LookupError as error:
        hint = "Run: python -m nltk.downloader stopwords"
        raise FileNotFoundError(f"NLTK's stop words are missing. {hint}") from error
    finally:
        nltk.data.path[:] = usual


def canonical(title: str) -> str:
    """The one spelling of a title that MediaWiki lets be written in several."""
    title = " ".join(re.sub("[\u200e\u200f]", "", title).replace("_", " ").split())
    return title[:1].upper() + title[1:]


def split_at_stop_words(name: str, stop_words: frozenset[str]) -> list[str]:
    # Case tells "US" and "World War I" from stop words, but every name starts with a capital.
    first, *rest = name.split()
    if first.lower() in stop_words and (len(first) == 1 or not first.isupper()):
        first = first.lower()
    runs = itertools.groupby([first, *rest], key=stop_words.__contains__)
    parts = (" ".join(words) for separates, words in runs if not separates)
    return [_trimmed(part) for part in parts]


def short_names(
    names: Sequence[str], stop_words: frozenset[str], spacy_model: str
) -> Iterator[tuple[str, list[str]]]:
    """Each name with its parts and its named entities."""
    for name, doc in zip(names, recogniser(spacy_model).pipe(names), strict=True):
        found = split_at_stop_words(name, stop_words) + [_trimmed(e) for e in _entities(doc)]
        yield name, [part for part in found if len(part) > 1 and part.lower() not in stop_words]


@functools.cache
def recogniser(model: str) -> spacy.Language:
    try:
        return spacy.load(model, exclude=_UNUSED_COMPONENTS)
    except OSError as error:
        raise OSError(f"spaCy's model is missing. Run: python -m spacy download {model}") from error


def _entities(doc: Any) -> Iterator[str]:
    for entity in doc.ents:
        end = entity.end
        # The recogniser tends to stop where a long proper name has a familiar beginning.
        while len(entity) > 1 and end < len(doc) and doc[end].is_title and not doc[end].ent_type:
            end += 1
        yield doc[entity.start : end].text


def _trimmed(part: str) -> str:
    """Without the punctuation that a cut leaves hanging."""
    if part.count("(") != part.count(")"):
        part = re.sub("[()]", "", part)
    return part.strip(" ,;:-–")

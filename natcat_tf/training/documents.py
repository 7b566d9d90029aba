"""Reads a recipe's data: a TFDS dataset, or a user's table of texts and categories."""

import collections
import hashlib
import heapq
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from natcat_tf import tables
from natcat_tf.tables.answers import answers_in
from natcat_tf.text.wording import plain_label, plain_text
from natcat_tf.training.recipe import Data

# Beyond the texts that are trained on, this many are kept to count words and categories.
KEPT_FOR_COUNTING = 100_000

type Row = tuple[str, list[str], list[str]]  # A text, its categories and its given negatives.


class Document(NamedTuple):
    text: str
    categories: tuple[str, ...]
    negatives: tuple[str, ...] = ()


def read_documents(data: Data, seed: int) -> list[Document]:
    """Documents in a seeded order, less those that are held out or over their category's cap."""
    usable: Iterable[Document] = (
        doc for doc in all_documents(data) if not is_held_out(doc.text, data.holdout)
    )
    if data.without_fold:
        fold, folds = data.without_fold
        usable = (doc for doc in usable if fold_of(doc.text, folds) != fold)
    if data.max_per_category:
        usable = _capped(usable, data.max_per_category)

    def order(document: Document) -> bytes:
        return _hash(f"{seed} {document.text}")

    if data.texts:
        documents = heapq.nsmallest(max(data.texts, KEPT_FOR_COUNTING), usable, key=order)
    else:
        documents = sorted(usable, key=order)
    if len(names := {name for document in documents for name in document.categories}) < 2:
        raise ValueError(
            f"Expected texts of at least two categories in {data.name}. "
            f"Received {len(documents):,} texts of {sorted(names)}."
        )
    return documents


def all_documents(data: Data) -> Iterator[Document]:
    """Every row that has a text and a category, worded as a classifier would read it."""
    for text, categories, negatives in _table_rows(data) if data.file else _dataset_rows(data):
        document = Document(plain_text(text), _names(categories), _names(negatives))
        if document.text and document.categories:
            yield document


def is_held_out(text: str, share: float) -> bool:
    """The same for every seed, so that no run trains on what another is measured with."""
    return int.from_bytes(_hash(text)[:4]) < share * 2**32


def fold_of(text: str, folds: int) -> int:
    """From 1. Copies of a text share a fold, or each would give the others away."""
    return int.from_bytes(_hash(plain_text(text))[-4:]) % folds + 1


def _dataset_rows(data: Data) -> Iterator[Row]:
    import tfds_builders

    builder = tfds_builders.prepare(data.name)
    features = builder.info.features
    rows = (row for split in data.splits for row in tfds_builders.examples(builder, split))
    if "categories" in features:
        return ((row["text"], row["categories"], row["negatives"]) for row in rows)
    if "labels" not in features:
        raise ValueError(f"Expected a dataset of categories or labels. Received: {data.name}")
    # Yin et al.'s two train splits each hold a part of a text's labels.
    labels: dict[str, list[str]] = collections.defaultdict(list)
    names = features["labels"].names
    for row in rows:
        labels[plain_text(row["text"])] += [names[index] for index in row["labels"]]
    for row in () if data.keep_test_texts else tfds_builders.examples(builder, "test"):
        labels.pop(plain_text(row["text"]), None)
    return ((text, categories, []) for text, categories in labels.items())


def _table_rows(data: Data) -> Iterator[Row]:
    wanted = {"text": data.text_column, "label": data.category_column}
    for row in tables.read_columns(str(data.file), wanted):
        yield row["text"] or "", sorted(answers_in(row["label"] or "")), []


def _names(categories: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(plain_label, categories))))


def _capped(documents: Iterable[Document], cap: int) -> Iterator[Document]:
    seen: collections.Counter[str] = collections.Counter()
    for document in documents:
        seen[document.categories[0]] += 1
        if seen[document.categories[0]] <= cap:
            yield document


def _hash(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()

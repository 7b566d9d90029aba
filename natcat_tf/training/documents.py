"""Reads a recipe's data: a TFDS dataset, or a user's table of texts and categories."""

import collections
import hashlib
import heapq
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from natcat_tf import tables
from natcat_tf.models.wording import plain_label, plain_text
from natcat_tf.tables.answers import answers_in
from natcat_tf.training.recipe import Data

# Beyond the texts that are trained on, this many are kept to count words and categories.
KEPT_FOR_COUNTING = 100_000


class Document(NamedTuple):
    text: str
    categories: tuple[str, ...]
    negatives: tuple[str, ...] = ()


def read_documents(data: Data, seed: int) -> list[Document]:
    """Documents in a seeded order, less those that are held out or over their category's cap."""
    usable: Iterable[Document] = (
        doc for doc in all_documents(data) if not is_held_out(doc.text, data.holdout)
    )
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


def _dataset_rows(data: Data) -> Iterator[tuple[str, list[str], list[str]]]:
    import tfds_builders

    for row in tfds_builders.read(data.name, "train"):
        if "categories" not in row:
            raise ValueError(f"Expected a natcat or natcat_dumps dataset. Received: {data.name}")
        yield row["text"], row["categories"], row["negatives"]


def _table_rows(data: Data) -> Iterator[tuple[str, list[str], list[str]]]:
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

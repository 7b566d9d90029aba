"""The statistics of the NatCat paper's Tables 2 and 3, in one pass over a prepared dataset."""

import collections
import re
from collections.abc import Iterable

import tensorflow_datasets as tfds
import tqdm

from tfds_builders.file_builder import Example
from tfds_builders.loading import examples

type Statistics = dict[str, int | float]

# The paper names no tokenizer. Table 3's figures count punctuation marks as words.
_TOKEN = re.compile(r"\w+(?:[-.,]\w+)*|['’]\w+|\.+|-+|\S")
_SENTENCE_END = re.compile(r"(?<!\b\w)[.!?]['\"’”)]?\s+(?=\w|[\"“(])")


def described_split(dataset: tfds.core.DatasetBuilder) -> str:
    return "test" if "test" in dataset.info.splits else "train"  # NatCat has no test split.


def statistics(dataset: tfds.core.DatasetBuilder) -> Statistics:
    split = described_split(dataset)
    total = dataset.info.splits[split].num_examples
    rows = tqdm.tqdm(examples(dataset, split), "Counting", total, leave=False, disable=None)
    features = dataset.info.features
    if "categories" in features:
        return _of_natcat(rows)
    if "labels" in features:
        return _of_task(rows, features["labels"].num_classes)
    return _of_senses(rows)


def _of_natcat(rows: Iterable[Example]) -> Statistics:
    categories: set[str] = set()
    sizes: collections.Counter[int] = collections.Counter()
    words = 0
    for row in rows:
        categories.update(row["categories"])
        sizes[len(row["categories"])] += 1
        words += len(row["text"].split())
    return {
        "categories": len(categories),
        "documents": sizes.total(),
        "mean cats./doc.": sum(size * count for size, count in sizes.items()) / sizes.total(),
        "mode cats./doc.": sizes.most_common(1)[0][0],
        "words/doc.": words / sizes.total(),
    }


def _of_task(rows: Iterable[Example], labels: int) -> Statistics:
    documents = sentences = words = 0
    for row in rows:
        documents += 1
        sentences += 1 + len(_SENTENCE_END.findall(row["text"]))
        words += len(_TOKEN.findall(row["text"]))
    return {
        "test docs.": documents,
        "labels": labels,
        "sents./doc.": sentences / documents,
        "words/doc.": words / documents,
        "words/sent.": words / sentences,
    }


def _of_senses(rows: Iterable[Example]) -> Statistics:
    counts: collections.Counter[str] = collections.Counter()
    for row in rows:
        counts.update(
            documents=1,
            sentences=len(set(row["sentences"])),
            tokens=len(row["words"]),
            instances=sum(map(bool, row["instance_ids"])),
        )
    return dict(counts)

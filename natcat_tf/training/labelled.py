"""Reads a supervised recipe's data: texts with one label each, spelt as the data spells it."""

import collections
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from natcat_tf.classifiers.inputs import describe_labels
from natcat_tf.evaluation.task import text_hash
from natcat_tf.tables.answers import read_answers
from natcat_tf.text.wording import plain_text
from natcat_tf.training.documents import is_held_out
from natcat_tf.training.recipe import Data

MAX_LABELS = 10_000


class Example(NamedTuple):
    text: str
    label: str


class Labelled(NamedTuple):
    labels: list[str]  # In a dataset's own order; a file's are sorted.
    train: list[Example]
    held_out: list[Example]


def read_labelled(sources: Sequence[Data], seed: int) -> Labelled:
    labels, train, held_out = [], [], []
    for data in sources:
        names, examples = read_examples(data)
        usable, seen = [], collections.Counter[str]()
        for example in sorted(examples, key=lambda e: (text_hash(f"{seed} {e.text}"), e.label)):
            if is_held_out(plain_text(example.text), data.holdout):
                held_out.append(example)
            elif seen[example.label] != data.max_per_category:
                seen[example.label] += 1
                usable.append(example)
        labels += names
        train += usable[: data.texts]
    taught = {example.label for example in train}
    if not 2 <= len(taught) <= MAX_LABELS:
        raise ValueError(
            f"Expected texts of 2 to {MAX_LABELS:,} labels to train on. "
            f"Received {len(train):,} texts of {len(taught):,}: {sorted(taught)!r:.200}"
        )
    kept = describe_labels([name for name in dict.fromkeys(labels) if name in taught])
    return Labelled(list(kept), train, held_out)


def read_examples(data: Data) -> tuple[list[str], list[Example]]:
    """The labels' names, and every row that has a text and a label."""
    rows: Iterator[tuple[str | None, Collection[str]]]
    if data.file:
        read = read_answers(
            data.file, None, column=data.text_column, target_column=data.category_column
        )
        names, rows = read.labels, zip(read.texts, read.answers, strict=True)
    else:
        import tfds_builders

        ours = data.name.partition("/")[0] in {n.partition("/")[0] for n in tfds_builders.names()}
        names, rows = (_own_dataset if ours else _other_dataset)(data)
    examples = []
    for text, labels in rows:
        if len(labels) > 1:
            raise ValueError(
                f"Expected one label for each text of {data.name}; `natcat adapt` takes several. "
                f"Received {sorted(labels)!r:.100} for {text!r:.60}"
            )
        if text and plain_text(text):
            examples += [Example(text, label) for label in labels]
    return names, examples


type Rows = tuple[list[str], Iterator[tuple[str, list[str]]]]


def _own_dataset(data: Data) -> Rows:
    import tfds_builders

    if "labels" not in tfds_builders.builder(data.name).info.features:
        raise ValueError(f"Expected a dataset with fixed labels. Received: {data.name}")
    dataset = tfds_builders.prepare(data.name)
    names = list(dataset.info.features["labels"].names)
    rows = (row for split in data.splits for row in tfds_builders.examples(dataset, split))
    return names, ((row["text"], [names[label] for label in row["labels"]]) for row in rows)


def _other_dataset(data: Data) -> Rows:
    import tensorflow_datasets as tfds

    try:
        dataset = tfds.builder(data.name)
    except tfds.core.DatasetNotFoundError as error:
        raise ValueError(f"Expected a dataset that TFDS knows. Received: {data.name}") from error
    features, keys = dict(dataset.info.features), dataset.info.supervised_keys or ("text", "label")
    text, label = data.text_column or keys[0], data.category_column or keys[1]
    kinds = {text: tfds.features.Text, label: tfds.features.ClassLabel}
    if not all(isinstance(features.get(key), kind) for key, kind in kinds.items()):
        raise ValueError(
            f"Expected `text_column` to name a Text and `category_column` a ClassLabel of "
            f"{data.name}, among {sorted(features)}. Received: {text!r} and {label!r}"
        )
    dataset.download_and_prepare()
    names = list(dataset.info.features[label].names)
    rows = tfds.as_numpy(dataset.as_dataset(split="+".join(data.splits)))
    # TFDS gives an unlabelled row -1.
    return names, (
        (row[text].decode(errors="replace"), [names[row[label]]]) for row in rows if row[label] >= 0
    )

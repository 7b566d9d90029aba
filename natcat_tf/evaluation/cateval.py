"""The CatEval benchmark (Chu et al., 2021) as tasks."""

import heapq
import os
import re
from collections.abc import Collection, Iterable
from typing import Any

import numpy as np

from natcat_tf.evaluation.task import Suite, Task, choose, text_hash

type Source = str | os.PathLike[str] | None

STANDARD_SAMPLE = 1000
GROUPS = {
    **dict.fromkeys(("agnews", "dbpedia", "yahoo", "20newsgroups"), "topical"),
    **dict.fromkeys(("emotion", "sst2", "yelp2", "amazon2"), "sentiment"),
    **dict.fromkeys(("nytimes", "comment", "situation"), "multi-label"),
}
NONE_LABELS = {"emotion": "no emotion", "situation": "out of domain"}


def cateval_tasks(
    tasks: Collection[str] | None = None,
    *,
    full: bool = False,
    sample: int = STANDARD_SAMPLE,
    words: int | None = None,
    source: Source = None,
) -> Suite:
    """CatEval's test sets. A task whose data cannot be had is named in `left_out`.

    Args:
        tasks: Which ones; by default all eleven.
        full: Take every text, instead of the first `sample` in the order of their SHA-256.
        words: Cut each text to this many, for a slow scorer.
        source: A folder of data files; by default `NATCAT_DATA`, or else downloads.
    """
    import tfds_builders  # It takes seconds, and a user's own tasks do not need it.

    found, left_out = [], {}
    for name in choose(tasks, GROUPS):
        try:
            builder = tfds_builders.prepare(f"cateval/{name}", source)
        except (FileNotFoundError, ConnectionError) as error:
            left_out[name] = str(error)
            continue
        available = builder.info.splits["test"].num_examples
        rows = first_by_hash(tfds_builders.examples(builder, "test"), available if full else sample)
        found.append(
            task_from_rows(
                name,
                builder,
                cut_texts(rows, words) if words else rows,
                official=builder.info.metadata["official"]["test"],
                available=available,
            )
        )
    size = "standard sample" if sample == STANDARD_SAMPLE else f"up to {sample:,} texts a task"
    title = f"CatEval, {'every text' if full else size}" + f", cut to {words} words" * bool(words)
    return Suite(title, found, left_out, _mean_name({task.name for task in found}))


def first_by_hash(rows: Iterable[dict[str, Any]], count: int) -> list[dict[str, Any]]:
    return heapq.nsmallest(count, rows, key=lambda row: text_hash(row["text"]))


def cut_texts(rows: Iterable[dict[str, Any]], words: int) -> list[dict[str, Any]]:
    first_words = re.compile(rf"(?:\s*+\S++){{0,{words}}}")
    return [{**row, "text": first_words.findall(row["text"])[0]} for row in rows]


def task_from_rows(name: str, builder: Any, rows: list[dict[str, Any]], **options: Any) -> Task:
    """A task from some of the rows of a `cateval` builder."""
    labels = list(builder.info.features["labels"].names)
    gold = np.zeros((len(rows), len(labels)), dtype=bool)
    for index, row in enumerate(rows):
        gold[index, row["labels"]] = True
    return Task(
        name,
        [row["text"] for row in rows],
        labels,
        gold,
        metric=builder.info.metadata["metric"],
        group=GROUPS[name],
        none_label=NONE_LABELS.get(name),
        **options,
    )


def _mean_name(names: set[str]) -> str:
    if names == set(GROUPS):
        return "CatEval-11"
    return "CatEval-10" if names == set(GROUPS) - {"nytimes"} else "mean"

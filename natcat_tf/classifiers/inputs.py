"""Checks on the texts, labels and options that a user passes."""

import itertools
import math
import numbers
import sys
from collections.abc import Iterable, Iterator, Mapping, Sized
from typing import Any

from natcat_tf.classifiers import label_tree
from natcat_tf.system.missing import Text as Text
from natcat_tf.system.missing import is_one_text
from natcat_tf.text.wording import MAX_LABEL_CHARACTERS

type Labels = Iterable[str] | Mapping[str, str | Labels]

MAX_LABELS = 100_000


def python_values(values: Any) -> Any:
    """An Arrow column gives scalars of its own, where others give strings and None."""
    if hasattr(values, "to_pylist") and not hasattr(values, "columns"):
        return (value.as_py() for value in values)
    return values


def iterate_texts(texts: Any) -> Iterator[str]:
    """Plain strings from one text or any iterable of them; a missing text is an empty one."""
    tf = sys.modules.get("tensorflow")  # Unless it is imported, no text can be a tensor.
    if is_one_text(texts):
        texts = [texts]
    elif tf and isinstance(texts, tf.data.Dataset | tf.Tensor):
        texts = _tensor_strings(texts)
    # Iterating over a table, mapping or set would give column names, keys or an arbitrary order.
    elif hasattr(texts, "columns") or isinstance(texts, Mapping | set | frozenset | bytes):
        raise TypeError(
            "Expected a text, or texts in order, such as a list or one column of a table. "
            f"Received a {type(texts).__name__}."
        )
    if not isinstance(texts, Iterable):
        raise TypeError(f"Expected a text or an iterable of texts. Received: {_show(texts)}")
    for row, text in enumerate(python_values(texts)):
        if not is_one_text(text):
            raise TypeError(f"Expected a string or None in row {row}. Received: {_show(text)}")
        yield str.__str__(text) if isinstance(text, str) else ""


def _tensor_strings(source: Any) -> Iterator[Any]:
    import tensorflow as tf

    for element in [source] if isinstance(source, tf.Tensor) else source:
        if isinstance(element, tf.Tensor) and element.dtype == tf.string and element.ndim <= 1:
            yield from (text.decode(errors="replace") for text in tf.reshape(element, [-1]).numpy())
        else:
            yield element


def describe_labels(labels: Labels) -> dict[str, str]:
    """Each label's name and the words to score for it, in the order given."""
    if isinstance(labels, str | bytes) or not isinstance(labels, Iterable):
        raise TypeError(
            'Expected labels as a list or a mapping, such as ["sports", "business"]; a string is '
            f"never split. Received: {_show(labels)}"
        )
    if label_tree.is_nested(labels):
        return _described_tree(labels)
    labels = python_values(labels)
    pairs = labels.items() if isinstance(labels, Mapping) else ((name, name) for name in labels)
    described: dict[str, str] = {}
    for name, words in itertools.islice(pairs, MAX_LABELS + 1):
        for part in (name, words):
            _check_label(part)
        if name in described:
            raise ValueError(f"Expected each label once. Received a repeated label: {name!r}")
        described[str.__str__(name)] = str.__str__(words)
    if not described:
        raise ValueError("Expected at least one label. Received no labels.")
    if len(described) > MAX_LABELS:
        raise ValueError(f"Expected at most {MAX_LABELS:,} labels. Received more.")
    ancestors = label_tree.ancestors_of(labels)
    return label_tree.LabelTree(described, ancestors) if ancestors else described


def _described_tree(labels: Labels) -> dict[str, str]:
    leaves = list(itertools.islice(label_tree.walk(labels), MAX_LABELS + 1))
    for path, words in leaves:
        for part in (*path, words):
            _check_label(part)
    plain = [(tuple(map(str.__str__, path)), words) for path, words in leaves]
    return describe_labels(label_tree.label_tree(plain))


def _check_label(label: object) -> None:
    if not isinstance(label, str):
        raise TypeError(f"Expected each label to be a string. Received: {_show(label)}")
    if not label.strip():
        raise ValueError(f"Expected each label to have words. Received a blank label: {label!r}")
    if len(label) > MAX_LABEL_CHARACTERS:
        raise ValueError(
            f"Expected a label of at most {MAX_LABEL_CHARACTERS:,} characters. "
            f"Received {len(label):,}: {_show(label)}"
        )


def is_label_set(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes)


def peek(labels: Any) -> tuple[Any, Any]:
    """The first item of `labels`, if it has one, and `labels` with nothing used up."""
    if not is_label_set(labels):
        return None, labels
    labels = python_values(labels)
    first = list(itertools.islice(labels, 1))
    whole = itertools.chain(first, labels) if isinstance(labels, Iterator) else labels
    return next(iter(first), None), whole


def one_for_each(texts: Sized, values: Iterable[Any], what: str) -> list[Any]:
    if not is_label_set(values) or isinstance(values, Mapping):
        raise TypeError(f"Expected a list with a {what} for each text. Received: {_show(values)}")
    values = list(python_values(values))
    if len(values) != len(texts):
        raise ValueError(
            f"Expected a {what} for each of the {len(texts):,} texts. Received {len(values):,}."
        )
    return values


def check_count(value: int, name: str, most: float = math.inf) -> int:
    if not isinstance(value, numbers.Integral) or not 1 <= value <= most:
        limit = f" to {most:,}" if most < math.inf else ""
        raise ValueError(f"Expected {name} to be a whole number from 1{limit}. Received: {value!r}")
    return int(value)


def check_share(value: float | None, name: str) -> float | None:
    if value is None:
        return None
    if not isinstance(value, numbers.Real) or not 0 <= value <= 1:
        raise ValueError(f"Expected a {name} from 0 to 1. Received: {value!r}")
    return float(value)


def _show(value: object) -> str:
    return f"{value!r:.60} ({type(value).__name__})"

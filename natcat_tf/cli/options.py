"""Options that several commands share, and what they mean."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from natcat_tf import tables

if TYPE_CHECKING:
    from natcat_tf.fixed_classifier import FixedClassifier

DEFAULT_MODEL = "e5-natcat"
NO_LABELS = "Expected labels from --label (once for each) or --labels-file. Received none."

model = click.option(
    "--model",
    "-m",
    default=DEFAULT_MODEL,
    show_default=True,
    help="A zoo name, or the folder, archive or URL of a saved model.",
)
label = click.option(
    "--label", "-l", multiple=True, help="A label; repeat it for each. Never split at commas."
)
labels_file = click.option(
    "--labels-file",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="One label a line, as `name` or `name: description`; or a table or JSON of them.",
)
multi_label = click.option(
    "--multi-label/--single-label",
    default=None,
    help="Score each label on its own, so that several or none may pass.",
)
threshold = click.option(
    "--threshold",
    type=click.FloatRange(0, 1),
    help="The independent probability that a label needs; a text may then get none.",
)
column = click.option(
    "--column", "-c", help="The name or number of the text column, where it is not obvious."
)


def read_labels(label: tuple[str, ...], labels_file: Path | None) -> dict[str, str] | None:
    """Each label's name and the words to score for it, or None if no label was given."""
    pairs = [(name, name) for name in label]
    if labels_file:
        pairs += tables.read_label_file(labels_file)
    labels: dict[str, str] = {}
    for name, words in pairs:
        if not name.strip():
            raise ValueError(f"Expected a label with a name. Received a blank one: {name!r}")
        if name in labels:
            raise ValueError(f"Expected each label once. Received a repeated label: {name!r}")
        labels[name] = words
    return labels or None


def load_classifier(
    model: str, labels: dict[str, str] | None, multi_label: bool | None, threshold: float | None
) -> "FixedClassifier":
    """Loads `model` and fixes its labels. A saved classifier keeps the options not given."""
    if labels is None and model == DEFAULT_MODEL:
        raise ValueError(NO_LABELS)

    from natcat_tf import zoo
    from natcat_tf.fixed_classifier import FixedClassifier

    loaded = zoo.load(model)
    if not isinstance(loaded, FixedClassifier):
        if labels is None:
            raise ValueError(NO_LABELS)
        return loaded.with_labels(labels, multi_label=bool(multi_label), threshold=threshold)
    if labels is not None:
        raise ValueError(
            f"Expected no labels, because {model} has its own: {list(loaded.labels)}. "
            f"Received: {list(labels)}"
        )
    return loaded.with_options(multi_label=multi_label, threshold=threshold)

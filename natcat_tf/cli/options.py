"""Options that several commands share, and what they mean."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from natcat_tf import tables
from natcat_tf.tables.formats import FORMATS
from natcat_tf.tables.layout import QUOTINGS
from natcat_tf.tables.outline import as_mapping

if TYPE_CHECKING:
    from natcat_tf.classifiers.fixed_classifier import FixedClassifier
    from natcat_tf.zoo.loading import Precision

DEFAULT_MODEL = "e5-natcat"
NO_LABELS = "Expected labels from --label (once for each) or --labels-file. Received none."

model = click.option(
    "--model",
    "-m",
    default=DEFAULT_MODEL,
    show_default=True,
    help="A zoo name, or the folder, archive or URL of a saved model.",
)
precision = click.option(
    "--precision",
    type=click.Choice(["float32", "int8"]),
    help="int8 is about three times as fast, and scores differ a little.  [default: the model's]",
)
label = click.option(
    "--label", "-l", multiple=True, help="A label; repeat it for each. Never split at commas."
)
labels_file = click.option(
    "--labels-file",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="One label a line, as `name` or `name: description`, indented under any group; or a table "
    "or JSON of them.",
)
multi_label = click.option(
    "--multi-label/--single-label",
    default=None,
    help="Score each label on its own, so that several or none may pass.",
)
min_score = click.option(
    "--min-score",
    type=click.FloatRange(0, 1),
    help="The reported score that a label needs; a text may then get none.",
)
threshold = click.option(
    "--threshold",
    type=click.FloatRange(0, 1),
    help="The independent probability that a label needs, even where labels compete.",
)
column = click.option(
    "--column", "-c", help="The name or number of the text column, where it is not obvious."
)
columns = click.option(
    "--column",
    "-c",
    multiple=True,
    help="The text column's name or number, or a nested key such as message.body. "
    "Repeat it to read several as one text.",
)


def together(*decorators: Callable) -> Callable:
    """Several options as one decorator, listed in the order given."""
    return lambda command: functools.reduce(lambda f, add: add(f), reversed(decorators), command)


classifier = together(label, labels_file, model, precision, multi_label, min_score, threshold)
CLASSIFIER_OPTIONS = (
    "label",
    "labels_file",
    "model",
    "precision",
    "multi_label",
    "min_score",
    "threshold",
)
# These arrive as the fields of `Layout`, which `tables.read_columns` takes.
reading = together(
    click.option(
        "--format", type=click.Choice(FORMATS), help="The input's format, if not its extension's."
    ),
    click.option("--encoding", help="The input's encoding, where it is misjudged."),
    click.option("--sheet", help="The sheet to read, where a workbook has several."),
    click.option("--header/--no-header", default=None, help="Whether the columns have names."),
    click.option("--header-row", type=click.IntRange(1), help="The row that has those names."),
    click.option("--delimiter", help="What separates a CSV's cells: a character, tab or none."),
    click.option("--quoting", type=click.Choice(QUOTINGS), help="How a CSV's cells are quoted."),
    click.option(
        "--join-extra-cells", is_flag=True, help="Take a row's surplus cells as part of its text."
    ),
)


def read_labels(label: tuple[str, ...], labels_file: Path | None) -> dict[str, str] | None:
    """Each label's name and the words to score for it, or None if no label was given."""
    pairs = [(name, name) for name in label]
    if labels_file:
        listed = tables.read_label_file(labels_file)
        has_title = len(listed) == 1 and not isinstance(listed[0][1], str) and not label
        pairs += listed[0][1] if has_title else listed  # A group of all labels is always sure.
    if not pairs:
        return None

    from natcat_tf.classifiers.inputs import describe_labels

    return describe_labels(as_mapping(pairs))


def require_labels(model: str, labels: dict[str, str] | None) -> None:
    """Fails before anything is loaded. Another model may be a saved classifier with its own."""
    if labels is None and model == DEFAULT_MODEL:
        raise ValueError(NO_LABELS)


def load_classifier(
    model: str,
    labels: dict[str, str] | None,
    multi_label: bool | None,
    threshold: float | None,
    precision: Precision | None = None,
    *,
    min_score: float | None = None,
) -> FixedClassifier:
    """Loads `model` and fixes its labels."""
    require_labels(model, labels)
    loaded = load_model(model, precision)
    return fix(loaded, labels, multi_label=multi_label, min_score=min_score, threshold=threshold)


def load_model(model: str, precision: Precision | None = None) -> Any:
    """For the commands that work on one classifier."""
    from natcat_tf import zoo

    if has_questions(loaded := zoo.load(model, precision=precision)):
        raise ValueError(
            "Expected one classifier; only `classify`, `serve` and `export` take questions. "
            f"Received: {loaded!r}"
        )
    return loaded


def has_questions(model: object) -> bool:
    return hasattr(model, "questions")


def fix(loaded: Any, labels: dict[str, str] | None, **chosen: Any) -> FixedClassifier:
    """With these labels and options. A saved classifier keeps the options that are None."""
    from natcat_tf.classifiers.fixed_classifier import FixedClassifier

    chosen = {name: value for name, value in chosen.items() if value is not None}
    if not isinstance(loaded, FixedClassifier):
        if labels is None:
            raise ValueError(NO_LABELS)
        return loaded.with_labels(labels, **chosen)
    if labels is not None:
        raise ValueError(
            f"Expected no labels, because the model has its own: {list(loaded.labels)}. "
            f"Received: {list(labels)}"
        )
    return loaded.with_options(**chosen)

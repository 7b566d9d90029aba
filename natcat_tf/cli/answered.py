"""The classifier that `adapt` and `audit` start from, with a file's answers in its spelling."""

from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from natcat_tf.cli import options
from natcat_tf.cli.pile_file import PileFile, answer_counts

if TYPE_CHECKING:
    from natcat_tf.classifiers.fixed_classifier import FixedClassifier


class Answered(NamedTuple):
    classifier: FixedClassifier
    labels: dict[str, str] | None  # Those that were given. Without any, answers may name new ones.
    answers: list[list[str] | None]


def load_answered(
    pile: PileFile,
    separator: str | None,
    *,
    label: tuple[str, ...],
    labels_file: Path | None,
    model: str,
    precision: Any,
    **chosen: Any,
) -> Answered:
    """`chosen` are the classifier's options; None leaves one as it is."""
    labels = options.read_labels(label, labels_file)
    if pile.cells is None:
        options.require_labels(model, labels)
    loaded = options.load_model(model, precision)
    own = getattr(loaded, "labels", [])
    known = [*own, *(labels or ())]
    answers = pile.answers(known, separator)
    named = sorted({name for answer in answers for name in answer or ()})
    several = next((answer for answer in answers if answer and len(answer) > 1), None)
    if own:
        classifier = options.fix(loaded, None, **chosen)
    else:
        if chosen["multi_label"] is None:
            chosen["multi_label"] = bool(several)
        classifier = options.fix(loaded, labels or {name: name for name in named} or None, **chosen)
    if several and not classifier.settings.multi_label:
        raise ValueError(f"Expected one answer a text, or --multi-label. Received: {several}")
    if labels and (unknown := set(named) - set(known)):
        raise ValueError(
            f"Expected the answers in {pile.name} to be among {known!r:.200}. "
            f"Received: {sorted(unknown)!r:.200}"
        )
    if pile.cells is not None:
        new = {*named, *known} - set(own) if own else ()
        click.echo(answer_counts(known, answers, new), err=True)
    return Answered(classifier, labels, answers)

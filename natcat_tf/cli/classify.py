"""`natcat classify`."""

import functools
import itertools
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import click

from natcat_tf.cli import options, questions, table_job
from natcat_tf.cli.table_job import short

if TYPE_CHECKING:
    from natcat_tf.classifiers.fixed_classifier import FixedClassifier
    from natcat_tf.classifiers.prediction import Prediction


@click.command("classify")
@options.classifier
@questions.option
@click.option("--top-k", type=click.IntRange(1), help="Add the best K labels and their scores.")
@click.option("--all-scores", is_flag=True, help="Add a column with each label's score.")
@click.option("--explain", is_flag=True, help="Add a column with the most decisive passage.")
@table_job.job_options
def command(
    label: tuple[str, ...],
    labels_file: Path | None,
    model: str,
    precision: Any,
    multi_label: bool | None,
    min_score: float | None,
    threshold: float | None,
    questions_file: Path | None,
    top_k: int | None,
    all_scores: bool,
    explain: bool,
    **job: Any,
) -> None:
    """Sort texts, a file, a folder or standard input into your labels.

    \b
    natcat classify "Oil tops $50 a barrel" -l sports -l business
    natcat classify reviews.csv -l praise -l complaint -o labelled.csv
    natcat classify tickets.csv --questions triage.txt -o sorted.csv
    """
    labels = options.read_labels(label, labels_file)
    asked = questions.read(questions_file, labels)
    options.require_labels(model, labels or asked)
    chosen = {"multi_label": multi_label, "min_score": min_score, "threshold": threshold}
    annotator = functools.partial(
        _annotator, top_k=top_k or 0, all_scores=all_scores, explain=explain
    )

    def load() -> table_job.Annotator:
        from natcat_tf import zoo

        fixed = questions.fix(zoo.load(model, precision=precision), labels, asked, **chosen)
        if options.has_questions(fixed):
            return questions.annotator(fixed, functools.partial(annotator, forgets=False))
        return annotator(fixed)

    table_job.run(load, **job)


def _annotator(
    classifier: FixedClassifier, top_k: int, all_scores: bool, explain: bool, forgets: bool = True
) -> table_job.Annotator:
    multi_label = classifier.settings.multi_label
    top_k = min(top_k, len(classifier.labels))
    groups = dict.fromkeys(itertools.chain(*classifier.settings.ancestors.values()))
    scored = [*classifier.labels, *groups] if all_scores else ()
    columns = {
        "label": str,
        "score": float,
        **({"labels": list} if multi_label else {}),
        **({"path": list} if groups else {}),
        "truncated": bool,
        **table_job.ranked_columns(top_k),
        **{f"score_{name}": float for name in scored},
        **({"passage": str} if explain else {}),
    }

    def cells(prediction: Prediction) -> list[Any]:
        return [
            prediction.label,
            short(prediction.score),
            *([list(prediction.labels)] if multi_label else []),
            *([list(prediction.path)] if groups else []),
            bool(prediction.truncated),
            *table_job.ranked_cells(prediction.scores if top_k else {}, top_k),
            *(short(prediction.scores.get(name)) for name in scored),
        ]

    def answer(texts: list[str | None]) -> list[list[Any]]:
        if forgets:
            classifier.engine.forget()
        if explain:
            from natcat_tf.classifiers.explaining import explanations

            return [
                [*cells(each.prediction), each.passages[0].text if each.passages else None]
                for each in explanations(classifier, texts)
            ]
        # With what `review` and the like have kept.
        encoded = classifier.encode_wholes(cast(Any, texts), cache="read")
        return [cells(prediction) for prediction in classifier.classify(encoded)]

    return table_job.Annotator(
        classifier.fingerprint,
        columns,
        answer,
        classifier.labels,
        english_only=classifier.engine.english_only,
    )

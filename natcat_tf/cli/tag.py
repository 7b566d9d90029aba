"""`natcat tag`."""

from typing import Any

import click

from natcat_tf.cli import options, table_job


@click.command("tag")
@options.model
@options.precision
@click.option(
    "--top-k",
    type=click.IntRange(1, 1000),
    default=5,
    show_default=True,
    help="How many categories to give each text.",
)
@table_job.job_options
def command(model: str, precision: Any, top_k: int, **job: Any) -> None:
    """Tag texts, a file, a folder or standard input with NatCat's own categories.

    \b
    natcat tag "Oil tops $50 a barrel"
    natcat tag articles.jsonl --top-k 3 -o tagged.jsonl
    """
    table_job.run(lambda: _annotator(model, precision, top_k), **job)


def _annotator(handle: str, precision: Any, top_k: int) -> table_job.Annotator:
    from natcat_tf.classifiers.fixed_classifier import FixedClassifier
    from natcat_tf.classifiers.tagging import Reranker

    model = options.load_model(handle, precision)
    if isinstance(model, FixedClassifier):
        raise ValueError(f"Expected a model with no labels of its own. Received: {handle}")
    searcher = model.tagger.retriever if isinstance(model.tagger, Reranker) else model.tagger

    def answer(texts: list[str | None]) -> list[list[Any]]:
        model.engine.forget()
        searcher.engine.forget()
        ranked = [table_job.ranked_cells(tags, top_k) for tags in model.tag(texts, top_k=top_k)]
        # The engine remembers these texts' vectors, so asking again only tokenizes.
        cut = searcher.engine.features([text or "" for text in texts]).truncated.tolist()
        return [[*cells[:2], flag, *cells[2:]] for cells, flag in zip(ranked, cut, strict=True)]

    runners_up = dict(list(table_job.ranked_columns(top_k).items())[2:])
    columns = {"label": str, "score": float, "truncated": bool, **runners_up}
    return table_job.Annotator(
        model.fingerprint, columns, answer, english_only=model.engine.english_only
    )

"""What the page shows, as JSON."""

import os
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import numpy as np

from natcat_tf.server.ui import label_edits
from natcat_tf.server.ui.job import Job
from natcat_tf.server.ui.sorting import Sorting
from natcat_tf.server.ui.workspace import Workspace
from natcat_tf.system.records import Record

PAGE_ROWS = 50
SHOWN_CHARACTERS = 20_000
TOPIC_EXAMPLES, EXAMPLE_CHARACTERS = 2, 200

type View = dict[str, Any]


class RowQuery(Record, frozen=True):
    label: int | Literal["none"] | None = None
    search: str = ""
    show: Literal["all", "answered", "unanswered", "doubted"] = "all"
    order: Literal["file", "unsure", "sure"] = "file"
    page: Annotated[int, msgspec.Meta(ge=0)] = 0


def state(space: Workspace) -> View:
    sorting, job, encoder, checks = space.sorting(), space.job, space.encoder, space.checks
    counts = sorting.labels.sum(axis=0).tolist() if sorting else []
    standing = job.standing_answers().values()
    return {
        "opening": space.opening,
        "revision": space.revision,
        "model": space.model.stored.name,
        "file": _file(space) if job.path else None,
        "encoding": {
            "total": len(encoder.texts),
            "done": encoder.done,
            "ready": len(sorting.pile if sorting else encoder.pile),
            "running": encoder.is_running,
            "secondsLeft": encoder.seconds_left,
            "problem": encoder.problem,
        },
        "labels": [
            {"id": label.id, "name": label.name, "description": label.description, "count": count}
            for label, count in zip(job.labels, counts, strict=True)
        ],
        "unlabelled": int((~sorting.labels.any(axis=1)).sum()) if sorting else 0,
        "multiLabel": job.multi_label,
        "onlyChecks": job.only_checks,
        "accuracy": job.accuracy,
        "canUndoLabels": bool(job.earlier_labels),
        "canUndoAnswer": bool(job.answers),
        "answers": sum(answer.labels is not None for answer in standing),
        "question": _row(space, sorting, space.question.row) if space.question else None,
        "checks": {
            "rows": checks.rows,
            "accuracy": checks.accuracy,
            "interval": checks.interval,
            "automated": checks.automated,
            "minScore": checks.calibrated and checks.calibrated.min_score,
            "advice": checks.advice,
        },
    }


def recent_files(jobs: dict[str, Job]) -> list[View]:
    return [
        {
            "id": id,
            "name": Path(job.path or "").name,
            "folder": None if job.is_copy else os.path.dirname(job.path or ""),
            "labels": len(job.labels),
            "answers": sum(each.labels is not None for each in job.standing_answers().values()),
        }
        for id, job in jobs.items()
    ]


def rows(space: Workspace, query: RowQuery) -> View:
    """Without labels it has all of the file's rows, as there is nothing to wait for."""
    sorting, encoder = space.sorting(), space.encoder
    found = np.argsort(encoder.numbers[: len(sorting.pile) if sorting else None])
    if sorting:
        found = _filtered(sorting, found, query)
    if words := query.search.casefold().split():
        folded = encoder.folded_texts
        for word in words:
            found = found[np.array([word in folded[row] for row in found.tolist()], bool)]
    page = min(query.page, max(len(found) - 1, 0) // PAGE_ROWS)
    shown = found[page * PAGE_ROWS :][:PAGE_ROWS].tolist()
    return {
        "total": len(found),
        "page": page,
        "first": page * PAGE_ROWS,
        "rows": [_row(space, sorting, row) for row in shown],
    }


def trial(space: Workspace, text: str) -> View:
    """The text comes in three parts, since JavaScript counts characters otherwise."""
    with space.lock:
        classifier = space.sorted().classifier
    explanation = classifier.explain(text)
    start, end = explanation.passages[0][:2] if explanation.passages else (0, 0)
    return {
        "scores": list(explanation.prediction.scores.items()),
        "labels": explanation.prediction.labels,
        "truncated": explanation.prediction.truncated,
        "parts": [text[:start], text[start:end], text[end:]],
    }


def suggestions(space: Workspace, count: int | None) -> list[View]:
    with space.lock:
        sorting, pile = space.sorting(), space.encoder.pile
    if not len(pile):
        raise ValueError("Suggestions come from a file's rows, and none has been read yet.")
    topics = (sorting.classifier if sorting else space.model).discover(pile, n_labels=count)
    return [
        {
            "name": topic.label,
            "share": topic.share,
            "examples": [pile[row][:EXAMPLE_CHARACTERS] for row in topic.rows[:TOPIC_EXAMPLES]],
        }
        for topic in topics
    ]


def _file(space: Workspace) -> View:
    file = space.file
    beside = Path.cwd() if space.job.is_copy else file.path.parent
    return {
        "id": space.id,
        "name": file.path.name,
        "stem": file.stem,
        "format": file.format,
        "columns": [
            {"name": name, "key": key, "example": example, "chosen": is_chosen}
            for name, key, example, is_chosen in file.columns
        ],
        "layout": file.reading.layout,
        "notes": file.notes,
        "problem": file.problem,
        "suffixes": file.output_suffixes,
        "saveTo": str(beside / f"{file.stem}-classifier"),
        "exportTo": str(beside / f"{file.stem}-serving"),
    }


def _filtered(sorting: Sorting, found: np.ndarray, query: RowQuery) -> np.ndarray:
    if query.show == "doubted":
        found = np.array(sorting.doubted, int)
    elif query.show != "all":
        found = found[sorting.is_answered[found] == (query.show == "answered")]
    if query.label == "none":
        found = found[~sorting.labels.any(axis=1)[found]]
    elif query.label is not None:
        found = found[sorting.labels[found, label_edits.place_of(sorting.job, query.label)]]
    if query.order == "file":
        return found
    scores = np.where(sorting.is_answered, 1, sorting.guesses.scores)[found]
    return found[np.argsort(scores if query.order == "unsure" else -scores, kind="stable")]


def _row(space: Workspace, sorting: Sorting | None, row: int) -> View:
    text = space.encoder.texts[row]
    view = {
        "row": row,
        "number": int(space.encoder.numbers[row]),
        "text": text[:SHOWN_CHARACTERS] + "…" * (len(text) > SHOWN_CHARACTERS),
    }
    if not sorting:
        return view
    return view | {
        "labels": [sorting.job.labels[place].id for place in sorting.places(row)],
        "score": float(sorting.guesses.scores[row]),
        "answered": bool(sorting.is_answered[row]),
        "blank": bool(sorting.pile.features.blank[row]),
    }

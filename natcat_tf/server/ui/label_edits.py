"""Changes to a job's labels. None deletes an answer, so each can be undone."""

import copy
from collections.abc import Iterable, Sequence

from natcat_tf.server.ui.job import Job, Label

MAX_LABELS = 200
UNDO_STEPS = 20


def add(job: Job, names: Sequence[str]) -> Job:
    new = [Label(id, _tidy(name)) for id, name in enumerate(names, job.next_label_id)]
    job = copy.replace(job, next_label_id=job.next_label_id + len(new))
    return _with_labels(job, [*job.labels, *new])


def reword(job: Job, id: int, name: str, description: str) -> Job:
    label = job.labels[place_of(job, id)]
    new = copy.replace(label, name=_tidy(name), description=_tidy(description))
    return _with_labels(job, (new if each is label else each for each in job.labels))


def remove(job: Job, id: int) -> Job:
    label = job.labels[place_of(job, id)]
    return _with_labels(job, (each for each in job.labels if each is not label))


def merge(job: Job, id: int, into: int) -> Job:
    """The label that stays gets the other's words too, so that it draws the other's rows."""
    goes, stays = (job.labels[place_of(job, each)] for each in (id, into))
    if goes is stays:
        raise ValueError("Expected two labels to merge. Received the same one twice.")
    both = copy.replace(
        stays,
        description=f"{stays.words}, {goes.words}",
        merged=(*stays.merged, goes.id, *goes.merged),
    )
    kept = (each for each in job.labels if each is not goes)
    return _with_labels(job, (both if each is stays else each for each in kept))


def undo(job: Job) -> Job:
    if not job.earlier_labels:
        raise ValueError("There is no change to the labels left to undo.")
    return copy.replace(job, labels=job.earlier_labels[-1], earlier_labels=job.earlier_labels[:-1])


def place_of(job: Job, id: int) -> int:
    for place, label in enumerate(job.labels):
        if label.id == id:
            return place
    raise ValueError("That label has been removed, perhaps in another tab.")


def _with_labels(job: Job, given: Iterable[Label]) -> Job:
    labels, seen = tuple(given), set()
    if len(labels) > MAX_LABELS:
        raise ValueError(f"Expected at most {MAX_LABELS} labels. Received {len(labels):,}.")
    for label in labels:
        if label.name.casefold() in seen:
            raise ValueError(f"There is a label named {label.name!r:.60} already.")
        seen.add(label.name.casefold())
    earlier = (*job.earlier_labels, job.labels)[-UNDO_STEPS:]
    return copy.replace(job, labels=labels, earlier_labels=earlier)


def _tidy(words: str) -> str:
    return " ".join(words.split())

"""All that a person has said about one file. Everything else is worked out from this."""

from typing import Annotated

import msgspec

from natcat_tf.system.records import Record
from natcat_tf.tables.layout import Layout

Accuracy = Annotated[float, msgspec.Meta(gt=0, lt=1)]


class Label(Record, frozen=True):
    id: int  # Answers refer to this, so they outlast a new name.
    name: str
    description: str = ""
    merged: tuple[int, ...] = ()  # The labels whose answers it has taken over.

    @property
    def words(self) -> str:
        return self.description or self.name


class Answer(Record, frozen=True):
    text: int  # Its hash, so an answer outlasts a change to the file's other rows.
    labels: tuple[int, ...] | None  # Empty if none fits; None if the row was skipped.
    is_check: bool = False  # Drawn at random to measure accuracy, and so never taught.


class Reading(Record, frozen=True):
    columns: tuple[str, ...] = ()  # As for --column. With none, it takes the obvious one.
    layout: Layout = msgspec.field(default_factory=Layout)


class Job(Record, frozen=True, kw_only=True):
    format_version: int = 1
    path: str | None = None  # None while labels are only being tried.
    is_copy: bool = False  # A browser gives a file's content, and not its place.
    reading: Reading = msgspec.field(default_factory=Reading)
    labels: tuple[Label, ...] = ()
    earlier_labels: tuple[tuple[Label, ...], ...] = ()  # For undo, the latest last.
    next_label_id: int = 0
    answers: tuple[Answer, ...] = ()  # In the order given.
    multi_label: bool = False
    only_checks: bool = False
    accuracy: Accuracy = 0.9

    @property
    def competing(self) -> bool:
        """A lone label is a yes-or-no question."""
        return len(self.labels) > 1 and not self.multi_label

    def standing_answers(self) -> dict[int, Answer]:
        """Each text's latest answer, with places in `labels` for ids, if it suits those labels."""
        places = {
            id: place for place, label in enumerate(self.labels) for id in (label.id, *label.merged)
        }
        standing = {}
        for answer in self.answers:
            kept = tuple(sorted({places[id] for id in answer.labels or () if id in places}))
            if not answer.labels:
                standing[answer.text] = answer
            elif len(kept) == 1 or (kept and not self.competing):
                standing[answer.text] = Answer(answer.text, kept, answer.is_check)
            else:
                standing.pop(answer.text, None)
        return standing

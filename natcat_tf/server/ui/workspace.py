"""The one job that is open. Every tab shows it."""

import copy
import secrets
import threading
from collections.abc import Callable, Sequence
from pathlib import Path

from natcat_tf.classifiers.classifier import Classifier
from natcat_tf.server.ui import label_edits, reviewing
from natcat_tf.server.ui.encoder import Encoder
from natcat_tf.server.ui.job import Answer, Job, Reading
from natcat_tf.server.ui.job_store import NO_FILE, JobStore
from natcat_tf.server.ui.reviewing import Checks, Question
from natcat_tf.server.ui.sorting import Sorting, zero_shot
from natcat_tf.server.ui.user_file import UserFile, read_file


class Workspace:
    """Hold `lock` to use it.

    Attributes:
        opening: changes with each run, file and column. A row means nothing in another.
        revision: changes whenever a row's label could.
    """

    def __init__(self, model: Classifier, store: JobStore) -> None:
        self.model, self.store, self.lock = model, store, threading.RLock()
        self.id, self.job = NO_FILE, store.read(NO_FILE)
        self.file = UserFile(Path(), Reading())
        self.encoder = Encoder(model, self.file)
        self.opening, self.revision = secrets.randbits(32), 0
        self.question: Question | None = None
        self.checks = Checks(0)
        self._sorting: Sorting | None = None

    def open(
        self, id: str, path: Path, reading: Reading | None = None, *, is_copy: bool = False
    ) -> None:
        """With no `reading`, it reads the file as it did last time."""
        file = read_file(path, reading or self.store.read(id).reading)

        def opened(job: Job) -> Job:
            if is_copy and not job.path and not self.file.texts:
                job = copy.replace(self.job, answers=(), reading=Reading())  # The labels tried.
            # Options that fail must not take the place of some that worked.
            kept = job.reading if file.problem else file.reading
            return copy.replace(job, path=str(path), is_copy=is_copy, reading=kept)

        with self.lock:
            job = self.store.change(id, opened)
            if self.id == NO_FILE and job.labels == self.job.labels:  # They have moved.
                self.store.change(NO_FILE, lambda _: Job())
            self._switch(id, job, file)

    def close(self) -> None:
        self._switch(NO_FILE, self.store.read(NO_FILE), UserFile(Path(), Reading()))

    def change(self, edit: Callable[[Job], Job]) -> None:
        def checked(job: Job) -> Job:
            if (job := edit(job)).labels:
                zero_shot(self.model, job)  # It refuses labels that the model cannot read.
            return job

        before, self.job = self.job, self.store.change(self.id, checked)
        if self.job.only_checks != before.only_checks:
            self.question = None

    def answer(self, row: int, ids: Sequence[int] | None, *, was_asked: bool) -> None:
        """None skips the row."""
        sorting = self.sorted()
        if not 0 <= row < len(sorting.pile) or sorting.pile.features.blank[row]:
            raise ValueError("Expected a row with words that the model can read.")
        if len({label_edits.place_of(self.job, id) for id in ids or ()}) > 1 and self.job.competing:
            raise ValueError("Expected one label, since a row may not have several.")
        if earlier := sorting.answers.get(row):
            if ids is None:  # Another tab has answered it.
                return
            is_check = earlier.is_check
        else:
            is_check = was_asked and self.question == Question(row, is_check=True)
        key, labels = int(sorting.pile.pile.keys[row]), None if ids is None else tuple(ids)
        answer = Answer(key, labels, is_check)
        self.change(lambda job: copy.replace(job, answers=(*job.answers, answer)))

    def undo_answer(self) -> None:
        """Its row is then the question again."""
        if not self.job.answers:
            raise ValueError("There is no answer left to undo.")
        last = self.job.answers[-1]
        self.change(lambda job: copy.replace(job, answers=_without(job.answers, last)))
        if (rows := (self.encoder.pile.pile.keys == last.text).nonzero()[0]).size:
            self.question = Question(int(rows[0]), last.is_check)

    def sorting(self) -> Sorting | None:
        """None without labels. It also brings `checks` and `question` up to date."""
        pile, earlier = self.encoder.pile, self._sorting
        if not self.job.labels:
            self._sorting, self.question, self.checks = None, None, Checks(0)
        elif not (earlier and earlier.job is self.job and earlier.pile is pile):
            sorting = Sorting(self.model, self.job, pile, earlier)
            self.checks = reviewing.measure(sorting)
            # A question stays until it is answered, so that no key press lands on another.
            if not self.question or self.question.row in sorting.answers:
                self.question = reviewing.next_question(sorting)
            self._sorting = sorting
        self.revision += self._sorting is not earlier
        return self._sorting

    def sorted(self) -> Sorting:
        if not (sorting := self.sorting()):
            raise ValueError("Add a label first.")
        return sorting

    def _switch(self, id: str, job: Job, file: UserFile) -> None:
        self.encoder.stop()
        self.id, self.job, self.file, self.encoder = id, job, file, Encoder(self.model, file)
        self._sorting = self.question = None
        self.opening += 1
        self.encoder.start()


def _without(answers: tuple[Answer, ...], last: Answer) -> tuple[Answer, ...]:
    """Another server may have added some since."""
    place = max((n for n, answer in enumerate(answers) if answer == last), default=len(answers))
    return answers[:place] + answers[place + 1 :]

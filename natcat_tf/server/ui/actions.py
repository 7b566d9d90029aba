"""What the page can ask for. Each record is a request's body, and `do` carries it out."""

import copy
from pathlib import Path
from typing import Annotated, Any, ClassVar

import msgspec
from starlette.exceptions import HTTPException

from natcat_tf.server.ui import label_edits, results, views
from natcat_tf.server.ui.job import Accuracy, Reading
from natcat_tf.server.ui.workspace import Workspace
from natcat_tf.system.records import Record


class Action(Record, frozen=True):
    is_slow: ClassVar[bool] = False  # It then takes the lock itself, so that other tabs go on.

    def do(self, space: Workspace) -> Any:
        """Gives its reply, or None for the new state."""


class Reopen(Action, frozen=True):
    is_slow = True

    id: str
    reading: Reading | None = None

    def do(self, space: Workspace) -> None:
        if not (job := space.store.read(self.id)).path:
            raise ValueError("That file has been forgotten, perhaps in another tab.")
        space.open(self.id, Path(job.path or ""), self.reading, is_copy=job.is_copy)


class Forget(Action, frozen=True):
    id: str

    def do(self, space: Workspace) -> None:
        space.store.forget(self.id)
        if self.id == space.id:
            space.close()


class RecentFiles(Action, frozen=True):
    def do(self, space: Workspace) -> list[views.View]:
        return views.recent_files(space.store.recent())


class Encode(Action, frozen=True):
    running: bool

    def do(self, space: Workspace) -> None:
        (space.encoder.start if self.running else space.encoder.stop)()


class AddLabels(Action, frozen=True):
    names: list[str]

    def do(self, space: Workspace) -> None:
        space.change(lambda job: label_edits.add(job, self.names))


class RewordLabel(Action, frozen=True):
    id: int
    name: str
    description: str

    def do(self, space: Workspace) -> None:
        space.change(lambda job: label_edits.reword(job, self.id, self.name, self.description))


class MergeLabel(Action, frozen=True):
    id: int
    into: int

    def do(self, space: Workspace) -> None:
        space.change(lambda job: label_edits.merge(job, self.id, self.into))


class RemoveLabel(Action, frozen=True):
    id: int

    def do(self, space: Workspace) -> None:
        space.change(lambda job: label_edits.remove(job, self.id))


class UndoLabels(Action, frozen=True):
    def do(self, space: Workspace) -> None:
        space.change(label_edits.undo)


class SuggestLabels(Action, frozen=True):
    is_slow = True

    count: Annotated[int, msgspec.Meta(ge=1, le=label_edits.MAX_LABELS)] | None = None

    def do(self, space: Workspace) -> list[views.View]:
        return views.suggestions(space, self.count)


class SetOptions(Action, frozen=True, rename="camel"):
    multi_label: bool | None = None
    only_checks: bool | None = None
    accuracy: Accuracy | None = None

    def do(self, space: Workspace) -> None:
        given = {key: v for key, v in msgspec.structs.asdict(self).items() if v is not None}
        space.change(lambda job: copy.replace(job, **given))


class TryText(Action, frozen=True):
    is_slow = True

    text: str

    def do(self, space: Workspace) -> views.View:
        return views.trial(space, self.text)


class ListRows(Action, frozen=True):
    query: views.RowQuery

    def do(self, space: Workspace) -> views.View:
        return views.rows(space, self.query)


class AnswerRow(Action, frozen=True):
    row: int
    labels: list[int] | None
    asked: bool = False  # A row that a person picks is no random one.

    def do(self, space: Workspace) -> None:
        space.answer(self.row, self.labels, was_asked=self.asked)


class UndoAnswer(Action, frozen=True):
    def do(self, space: Workspace) -> None:
        space.undo_answer()


class Save(Action, frozen=True, rename="camel"):
    is_slow = True

    folder: str
    only_sure: bool = False
    replace: bool = False

    def do(self, space: Workspace) -> views.View:
        with space.lock:
            file, job = space.file, space.job
            classifier = results.final_classifier(space, only_sure=self.only_sure)
        folder = _chosen_folder(self.folder, space)
        if (folder / "manifest.json").exists() and not self.replace:
            raise HTTPException(412, "A classifier is saved there already.")
        command = results.repeat_command(file, job.is_copy, folder) if file.texts else None
        classifier.save(folder)
        return {"folder": str(folder), "command": command}


class Export(Action, frozen=True, rename="camel"):
    is_slow = True

    folder: str
    only_sure: bool = False

    def do(self, space: Workspace) -> views.View:
        with space.lock:
            classifier = results.final_classifier(space, only_sure=self.only_sure)
        return {"folder": str(classifier.export(_chosen_folder(self.folder, space)))}


class Download(Record, frozen=True, rename="camel"):
    suffix: str
    only_sure: bool = False


def _chosen_folder(typed: str, space: Workspace) -> Path:
    if not typed.strip():
        raise ValueError("Expected the name of a folder.")
    folder = Path(typed.strip()).expanduser().resolve()
    if space.job.path and folder.is_relative_to(space.file.path):
        raise ValueError(f"Expected a place outside {space.file.path.name}, which stays as it is.")
    return folder


ACTIONS = {action.__name__: action for action in Action.__subclasses__()}

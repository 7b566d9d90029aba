"""What CatEval needs to know of a task."""

import dataclasses
from collections.abc import Iterator

import tensorflow_datasets as tfds
from etils import epath

from tfds_builders.cateval.label_names import LABEL_NAMES
from tfds_builders.file_builder import SplitFiles

type Row = tuple[str, list[int]]  # A text and its classes.


@dataclasses.dataclass(eq=False, kw_only=True)
class Task(tfds.core.BuilderConfig):
    """A task's files and their format. File names are relative to the task's own folder."""

    test_size: int  # Of the whole test set, to show how much of it a local copy holds.
    metric: str = "accuracy"
    origin: str = ""  # Where to get files that have no address of their own.

    @property
    def label_names(self) -> list[str]:
        return LABEL_NAMES[self.name]

    def official_files(self) -> SplitFiles:
        raise NotImplementedError

    def local_files(self, folder: epath.Path) -> SplitFiles:
        return present(self.official_files(), folder)

    def read(self, split: str, paths: list[epath.Path]) -> Iterator[Row]:
        raise NotImplementedError


def present(files: SplitFiles, folder: epath.Path) -> SplitFiles:
    """The test split, which every task must have, and the others that `folder` holds."""
    return {
        split: names
        for split, names in files.items()
        if split == "test" or all((folder / name).exists() for name in names)
    }

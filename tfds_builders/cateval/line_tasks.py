"""The tasks whose files have one example a line."""

import dataclasses
import itertools
from collections.abc import Iterator, Sequence

from etils import epath

from tfds_builders.cateval.task import Row, Task
from tfds_builders.file_builder import SplitFiles
from tfds_builders.sources import MalformedFileError
from tfds_builders.text_files import read_lines

HALF_SEEN_FILES = {"train_v0": ["train_pu_half_v0.txt"], "train_v1": ["train_pu_half_v1.txt"]}


def read_yin(path: epath.Path, codes: Sequence[str], columns: int) -> Iterator[Row]:
    """Yin et al.'s format: space-separated label codes first, and the text last."""
    classes = {code: index for index, code in enumerate(codes)}
    for line in read_lines(path):
        labels, *_, text = line.fields(columns)
        indices = {line.class_index(code, classes) for code in labels.strip().split(" ")}
        yield text.strip(), sorted(indices)


@dataclasses.dataclass(eq=False, kw_only=True)
class YinTask(Task):
    codes: Sequence[str]  # What the files call each class.
    columns: int

    def official_files(self) -> SplitFiles:
        return {"test": ["test.txt"], "dev": ["dev.txt"], **HALF_SEEN_FILES}

    def read(self, split: str, paths: list[epath.Path]) -> Iterator[Row]:
        return read_yin(paths[0], self.codes, self.columns)


class Sst2Task(Task):
    def official_files(self) -> SplitFiles:
        return {split: [f"stsa.binary.{split}"] for split in ("test", "train", "dev")}

    def read(self, split: str, paths: list[epath.Path]) -> Iterator[Row]:
        for line in read_lines(paths[0]):
            label, _, text = line.text.partition(" ")
            yield text.strip(), [line.class_index(label, {"0": 0, "1": 1})]


class CommentTask(Task):
    def official_files(self) -> SplitFiles:
        return {"test": ["test.doc.txt", "test.class.txt"]}

    def read(self, split: str, paths: list[epath.Path]) -> Iterator[Row]:
        classes = {name: index for index, name in enumerate(self.label_names)}
        for text, labels in itertools.zip_longest(*map(read_lines, paths)):
            if text is None or labels is None or text.number != labels.number:
                unmatched = min(filter(None, (text, labels)), key=lambda line: line.number)
                other = paths[1] if unmatched is text else paths[0]
                problem = f"Expected a line to go with that of {unmatched.path}. Received none."
                raise MalformedFileError(other, problem, unmatched.number)
            names = labels.text.strip().split("\t")
            yield text.text.strip(), sorted({labels.class_index(name, classes) for name in names})

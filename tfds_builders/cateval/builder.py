"""CatEval: every task in one schema."""

from collections.abc import Iterator

import tensorflow_datasets as tfds
from etils import epath

from tfds_builders import labelled_schema
from tfds_builders.cateval.tasks import TASKS
from tfds_builders.file_builder import Example, FileBuilder, SplitFiles


class CatEval(FileBuilder):
    name = "cateval"
    BUILDER_CONFIGS = TASKS

    def _info(self) -> tfds.core.DatasetInfo:
        task = self.builder_config
        return self._describe(
            features=labelled_schema.features(task.label_names),
            supervised_keys=("text", "labels"),
            homepage="https://github.com/ZeweiChu/NatCat/tree/master/data/cateval",
            metadata={"metric": task.metric, "official_test_size": task.test_size},
        )

    def _origin(self) -> str:
        return self.builder_config.origin

    def _files(self, folder: epath.Path | None) -> SplitFiles:
        task = self.builder_config
        home = f"cateval/{task.name}"
        files = task.local_files(folder / home) if folder else task.official_files()
        return {split: [f"{home}/{name}" for name in names] for split, names in files.items()}

    def _read(self, split: str, files: dict[str, epath.Path]) -> Iterator[Example]:
        for text, labels in self.builder_config.read(split, list(files.values())):
            yield {"text": text, "labels": labels}

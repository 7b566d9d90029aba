"""R8 and R52, in CatEval's schema."""

import dataclasses
from collections.abc import Iterator

import tensorflow_datasets as tfds
from etils import epath

from tfds_builders import labelled_schema
from tfds_builders.file_builder import Example, FileBuilder, SplitFiles
from tfds_builders.text_files import read_lines


@dataclasses.dataclass(eq=False, kw_only=True)
class ReutersConfig(tfds.core.BuilderConfig):
    variant: str  # Cardoso-Cachopo's name for the words that were kept.
    topics: str


class Reuters(FileBuilder):
    name = "reuters"
    BUILDER_CONFIGS = (
        ReutersConfig(
            name="r8",
            description="8 topics, with all words.",
            variant="all-terms",
            topics="acq crude earn grain interest money-fx ship trade",
        ),
        ReutersConfig(
            name="r52",
            description="52 topics, without words of under three letters.",
            variant="no-short",
            topics="""
                acq alum bop carcass cocoa coffee copper cotton cpi cpu crude dlr earn fuel gas gnp
                gold grain heat housing income instal-debt interest ipi iron-steel jet jobs lead lei
                livestock lumber meal-feed money-fx money-supply nat-gas nickel orange pet-chem
                platinum potato reserves retail rubber ship strategic-metal sugar tea tin trade
                veg-oil wpi zinc
            """,
        ),
    )

    def _info(self) -> tfds.core.DatasetInfo:
        return self._describe(
            features=labelled_schema.features(self.builder_config.topics.split()),
            supervised_keys=("text", "labels"),
            homepage="https://ana.cachopo.org/datasets-for-single-label-text-categorization",
            metadata={"metric": "accuracy"},
        )

    def _files(self, folder: epath.Path | None) -> SplitFiles:
        config = self.builder_config
        return {s: [f"reuters/{config.name}-{s}-{config.variant}.txt"] for s in ("test", "train")}

    def _read(self, split: str, files: dict[str, epath.Path]) -> Iterator[Example]:
        classes = {topic: index for index, topic in enumerate(self.builder_config.topics.split())}
        for line in read_lines(*files.values()):
            topic, text = line.fields(2)
            yield {"text": text.strip(), "labels": [line.class_index(topic, classes)]}

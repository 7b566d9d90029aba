"""NatCat as its authors released it."""

import dataclasses
from collections.abc import Iterator

import tensorflow_datasets as tfds
from etils import epath

from tfds_builders import natcat_schema
from tfds_builders.file_builder import Example, FileBuilder, SplitFiles
from tfds_builders.text_files import read_lines

RELEASE_URL = "https://drive.google.com/file/d/1ej45NfTy1hhNFJGqPbAyrrLQS6b3uMIf"
# The authors' name for each source, which starts the names of its sample files.
PREFIXES = {"wiki": "wikicat", "stackexchange": "mqr", "reddit": "reddit"}


@dataclasses.dataclass(eq=False, kw_only=True)
class NatCatConfig(tfds.core.BuilderConfig):
    sources: tuple[str, ...]
    whole: bool


def _config(name: str, whole: bool) -> NatCatConfig:
    sources = tuple(PREFIXES) if name == "all" else (name,)
    amount = "The whole release" if whole else "The paper's 100,000 instances"
    return NatCatConfig(
        name=f"{name}_full" if whole else name,
        description=f"{amount} of {'each source' if name == 'all' else name}.",
        sources=sources,
        whole=whole,
    )


class NatCat(FileBuilder):
    name = "natcat"
    BUILDER_CONFIGS = tuple(
        _config(name, whole) for whole in (False, True) for name in (*PREFIXES, "all")
    )

    def _info(self) -> tfds.core.DatasetInfo:
        return self._describe(
            features=natcat_schema.features(), homepage="https://github.com/ZeweiChu/NatCat"
        )

    def _origin(self) -> str:
        return RELEASE_URL

    def _files(self, folder: epath.Path | None) -> SplitFiles:
        sources = self.builder_config.sources
        return {"train": [name for source in sources for name in self._files_of(source, folder)]}

    def _files_of(self, source: str, folder: epath.Path | None) -> list[str]:
        if self.builder_config.whole:
            start, count = f"natcat/full/{source}/train.tsv", 1
        else:
            start, count = f"natcat/{PREFIXES[source]}.train.tsv", 10
        found = (
            [str(p.relative_to(folder)) for p in folder.glob(f"{start}*.data")] if folder else []
        )
        return sorted(found) or [f"{start}{number:03}.data" for number in range(count)]

    def _read(self, split: str, files: dict[str, epath.Path]) -> Iterator[Example]:
        for source in self.builder_config.sources:
            for name in self._files_of(source, self._folder):
                for line in read_lines(files[name]):
                    category, *negatives, text = line.fields(9)
                    yield {
                        "text": text,
                        "categories": [category],
                        "negatives": negatives,
                        "source": source,
                    }

"""NatCat rebuilt from raw dumps. The libraries of the `dumps` extra are imported only to build."""

import dataclasses
import importlib.util
from collections.abc import Iterator
from typing import Any

import psutil
import tensorflow_datasets as tfds
from etils import epath

from tfds_builders import natcat_schema
from tfds_builders.file_builder import Example, FileBuilder, SplitFiles
from tfds_builders.natcat_dumps import dump_files
from tfds_builders.sources import source_folder

_LIBRARIES = ("apache_beam", "lxml", "mwparserfromhell", "nltk", "py7zr", "spacy")


@dataclasses.dataclass(eq=False, kw_only=True)
class DumpsConfig(tfds.core.BuilderConfig):
    source: str
    min_words: int = 100  # Of a Wikipedia article, not counting stop words.
    subreddits: int = 3000


class NatCatDumps(FileBuilder):
    name = "natcat_dumps"
    BUILDER_CONFIGS = (
        DumpsConfig(name="wiki", source="wiki", description="Articles and their categories."),
        DumpsConfig(
            name="wiki_stubs",
            source="wiki",
            min_words=10,
            description="Like wiki, but keeps articles from 10 non-stopwords up.",
        ),
        DumpsConfig(
            name="stackexchange", source="stackexchange", description="Questions and their sites."
        ),
        DumpsConfig(name="reddit", source="reddit", description="Titles and their subreddits."),
    )

    def _info(self) -> tfds.core.DatasetInfo:
        return self._describe(
            features=natcat_schema.features(), homepage="https://github.com/ZeweiChu/NatCat"
        )

    def _origin(self) -> str:
        return dump_files.ORIGINS[self.builder_config.source]

    def _files(self, folder: epath.Path | None) -> SplitFiles:
        source = self.builder_config.source
        found = dump_files.find(folder, source) if folder else []
        return {"train": found or [dump_files.EXAMPLES[source]]}

    def _read(self, split: str, files: dict[str, epath.Path]) -> Iterator[Example]:
        raise NotImplementedError("The examples come from a Beam pipeline.")

    def _download_and_prepare(self, dl_manager: Any, download_config: Any) -> None:
        if missing := [name for name in _LIBRARIES if not importlib.util.find_spec(name)]:
            raise ModuleNotFoundError(
                f"Building from dumps needs {', '.join(missing)}. "
                'Run: pip install "natcat-tf[dumps]"'
            )
        from tfds_builders.natcat_dumps import local_run

        self._has_own_runner = local_run.names_runner(download_config)
        if not self._has_own_runner:
            download_config = local_run.in_process(download_config)
        with local_run.plain_errors():
            super()._download_and_prepare(dl_manager, download_config)

    def _split_generators(self, dl_manager: Any, pipeline: Any) -> dict[str, Any]:  # type: ignore[override]
        from tfds_builders.natcat_dumps import documents

        files: dict[str, epath.Path] = {}

        def locate(name: str) -> str:
            files[name] = self._locate(name, dl_manager)
            return str(files[name])

        config = self.builder_config
        if config.source == "wiki":
            found = self._wiki_documents(pipeline, locate)
        else:
            paths = list(map(locate, self._split_files["train"]))
            if config.source == "reddit":
                from tfds_builders.natcat_dumps import reddit

                found = reddit.documents(pipeline, paths, config.subreddits)
            else:
                from tfds_builders.natcat_dumps import stackexchange

                found = stackexchange.documents(pipeline, paths)
        sizes = {name: path.stat().length for name, path in files.items()}
        self._check_fits(sum(sizes.values()))
        self.info.metadata.update(official={"train": False}, dumps=sizes)
        return {"train": documents.examples(found, config.source, list(map(str, files.values())))}

    def _wiki_documents(self, pipeline: Any, locate: Any) -> Any:
        from tfds_builders.natcat_dumps import category_names, wiki, wiki_tables

        folders = [str(path / "nltk_data") for path in (self._folder, source_folder()) if path]
        names = self._split_files["train"] if self._folder else dump_files.LATEST_WIKI
        pages, tables = dump_files.sort_wiki_files(names)
        paths = list(map(locate, pages))
        if tables and not wiki_tables.needs_link_targets(locate(tables["categorylinks"])):
            del tables["linktarget"]
        return wiki.documents(
            pipeline,
            paths=paths,
            tables={table: locate(name) for table, name in tables.items()},
            stop_words=category_names.english_stop_words(folders),
            min_words=self.builder_config.min_words,
        )

    def _locate(self, name: str, manager: tfds.download.DownloadManager) -> epath.Path:
        # All of English Wikipedia is beyond one process, so only a named runner gets it unasked.
        if self._folder is None and self._has_own_runner and name in dump_files.LATEST_WIKI:
            return self._download(name, dump_files.WIKI_URL + epath.Path(name).name, manager)
        return super()._locate(name, manager)

    def _check_fits(self, size: int) -> None:
        # Little of a Reddit dump is kept. The others take some ten times their packed size.
        growth = 1 if self.builder_config.source == "reddit" else 10
        limit = psutil.virtual_memory().total // growth
        if size > limit and not self._has_own_runner:
            raise ValueError(
                "One process keeps the documents in memory while it sorts them. Name a Beam runner "
                f"such as Flink, or give it dumps of at most {limit >> 20:,} MiB on this machine. "
                f"Received: {size >> 20:,} MiB"
            )

"""What the builders of published files share: finding them, and recording what they were."""

import abc
import functools
from collections.abc import Iterator
from typing import Any

import tensorflow_datasets as tfds
from absl import logging
from etils import epath

from tfds_builders import copies, downloading
from tfds_builders.official_files import OFFICIAL_FILES
from tfds_builders.sources import EmptyDatasetError, MissingFileError, source_folder

type Example = dict[str, Any]
type SplitFiles = dict[str, list[str]]


class FileBuilder(tfds.core.GeneratorBasedBuilder, skip_registration=True):  # type: ignore[call-arg]
    """Builds from the folder `source` (by default `NATCAT_DATA`), or else from a download."""

    VERSION = tfds.core.Version("1.0.0")

    def __init__(self, *, source: epath.PathLike | None = None, **kwargs: Any) -> None:
        self._folder = source_folder(source)
        super().__init__(**kwargs)
        self._original_state["source"] = self._folder

    @abc.abstractmethod
    def _files(self, folder: epath.Path | None) -> SplitFiles:
        """Each split's files, relative to `folder`; for None, those of the official dataset.

        A file that the dataset cannot do without is listed even where it is missing.
        """

    @abc.abstractmethod
    def _read(self, split: str, files: dict[str, epath.Path]) -> Iterator[Example]:
        """The examples of a split, from the real paths of what `_files` listed."""

    def _origin(self) -> str:
        """Where to get the files that have no address of their own."""
        return self.info.homepage

    @property
    def downloads_itself(self) -> bool:
        return all(_url(name) for names in self._files(None).values() for name in names)

    @functools.cached_property
    def canonical_version(self) -> tfds.core.Version:
        root = self._original_state["data_dir"] or tfds.core.constants.DATA_DIR
        dataset_dir = epath.Path(root) / self.name / self.builder_config.name
        if self._folder is None:
            if self._original_state["version"]:
                return self.VERSION
            # What TFDS would load by itself, so that importing this package changes nothing.
            versions = copies.prepared_versions(dataset_dir)
            usable = [v for v in versions if v.major == 0 or v == self.VERSION]
            return max(usable, default=self.VERSION)
        if self._split_files == self._files(None) and all(self._official.values()):
            return self.VERSION
        paths = [self._folder / name for names in self._split_files.values() for name in names]
        present = {path for path in paths if path.exists()}
        return copies.version_of_copy(dataset_dir, present, str(self.VERSION))

    @functools.cached_property
    def _split_files(self) -> SplitFiles:
        return self._files(self._folder)

    @functools.cached_property
    def _official(self) -> dict[str, bool]:
        """Which splits come from the published files, whole and byte for byte."""
        published, verify = self._files(None), functools.cache(self._is_official)
        return {
            split: names == published.get(split) and all(map(verify, names))
            for split, names in self._split_files.items()
        }

    def _is_official(self, name: str) -> bool:
        if self._folder is None:
            return True  # A download that is not official fails.
        file, path = OFFICIAL_FILES.get(name), self._folder / name
        return file is not None and path.exists() and file.checksum_of(path) == file.checksum

    def _describe(
        self, metadata: dict[str, Any] | None = None, **info: Any
    ) -> tfds.core.DatasetInfo:
        return self.dataset_info_from_configs(
            metadata=tfds.core.MetadataDict(metadata or {}), **info
        )

    def _locate(self, name: str, manager: tfds.download.DownloadManager) -> epath.Path:
        if self._folder is not None:
            if not (self._folder / name).exists():
                raise MissingFileError(self._folder / name, _url(name) or self._origin())
            return self._folder / name
        if not _url(name):
            raise MissingFileError(_place(name), self._origin())
        path = self._download(name, _url(name), manager)
        OFFICIAL_FILES[name].check_download(path)
        return path

    def _download(self, name: str, url: str, manager: tfds.download.DownloadManager) -> epath.Path:
        try:
            return downloading.download(url, manager.download_dir, self._download_config)
        except ConnectionError as error:
            advice = f"Or fetch it yourself and put it at {_place(name)}"
            raise ConnectionError(f"{error}. {advice}") from error

    def _download_and_prepare(self, dl_manager: Any, download_config: Any) -> None:
        self._download_config = download_config
        super()._download_and_prepare(dl_manager, download_config)

    def _split_generators(self, dl_manager: tfds.download.DownloadManager) -> dict[str, Any]:
        locate = functools.cache(lambda name: self._locate(name, dl_manager))
        located = {
            split: {name: locate(name) for name in names}
            for split, names in self._split_files.items()
        }
        self.info.metadata["official"] = self._official
        return {split: self._generate_examples(split, files) for split, files in located.items()}

    def _generate_examples(
        self, split: str, files: dict[str, epath.Path]
    ) -> Iterator[tuple[int, Example]]:
        key = None
        for key, example in enumerate(self._read(split, files)):
            yield key, example
        if key is None:
            paths = ", ".join(map(str, files.values()))
            raise EmptyDatasetError(f"Expected examples for {split!r}. Received none from {paths}")

    def is_prepared(self) -> bool:
        return self.data_path.exists() and super().is_prepared()  # TFDS warns if it does not exist.

    @property
    def unofficial_splits(self) -> list[str]:
        """The prepared splits that were not verified as the published ones."""
        recorded = self.info.metadata.get("official", {})
        return [split for split, official in recorded.items() if not official]

    def as_dataset(self, *args: Any, **kwargs: Any) -> Any:
        if self.unofficial_splits:
            logging.warning(
                "%s is a local copy. Not verified as official: %s.",
                self.info.full_name,
                ", ".join(self.unofficial_splits),
            )
        return super().as_dataset(*args, **kwargs)


def _place(name: str) -> str:
    return f"<folder>/{name}; name <folder> with --from, source= or NATCAT_DATA"


def _url(name: str) -> str:
    return OFFICIAL_FILES[name].url if name in OFFICIAL_FILES else ""

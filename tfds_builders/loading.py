"""Preparing a dataset by name, and reading it as plain Python values."""

import contextlib
import difflib
import sys
from collections.abc import Iterator
from typing import Any

import tensorflow_datasets as tfds
from etils import epath

from tfds_builders.cateval import CatEval
from tfds_builders.file_builder import Example, FileBuilder
from tfds_builders.natcat import NatCat
from tfds_builders.natcat_dumps import NatCatDumps
from tfds_builders.reuters import Reuters
from tfds_builders.sources import source_folder
from tfds_builders.wsd import Wsd

_BUILDERS = (NatCat, NatCatDumps, CatEval, Reuters, Wsd)


def names() -> list[str]:
    """Every dataset, as `builder/config`."""
    return [f"{cls.name}/{config.name}" for cls in _BUILDERS for config in cls.BUILDER_CONFIGS]


def builder(name: str, source: epath.PathLike | None = None, **kwargs: Any) -> FileBuilder:
    """The builder of `name` for the folder `source`, whether or not it is prepared."""
    if name not in names():
        close = difflib.get_close_matches(name, names(), n=1, cutoff=0.5)
        hint = f" (did you mean {close[0]}?)" if close else ""
        raise ValueError(
            f"Expected a dataset that `natcat data list` shows{hint}. Received: {name}"
        )
    family, config = name.split("/")
    # Left to look for the folder itself, TFDS warns about every other copy in it.
    kwargs.setdefault("data_dir", tfds.core.constants.DATA_DIR)
    return tfds.builder_cls(family)(config=config, source=source, **kwargs)


def prepare(name: str, source: epath.PathLike | None = None) -> FileBuilder:
    """Builds `name` unless that is done already, and returns its builder.

    `source` is a folder of data files, by default `NATCAT_DATA`. With neither, the official files
    are downloaded; a dataset that has no download gives the copy that was built last.
    """
    dataset = builder(name, source)
    if not source_folder(source) and dataset.downloads_itself:
        dataset = builder(name, version=dataset.VERSION)
    with contextlib.redirect_stdout(sys.stderr):  # TFDS prints, and stdout may be a user's table.
        dataset.download_and_prepare()
    return dataset


def read(name: str, split: str, source: epath.PathLike | None = None) -> Iterator[Example]:
    """A split's examples in a fixed order, as `str`, `list[str]` and `list[int]`."""
    return examples(prepare(name, source), split)


def examples(dataset: tfds.core.DatasetBuilder, split: str) -> Iterator[Example]:
    """The same, from a prepared builder."""
    if split not in dataset.info.splits:
        raise ValueError(
            f"Expected a split of {dataset.info.full_name}: {', '.join(dataset.info.splits)}. "
            f"Received: {split}"
        )
    return _decode(dataset.info.splits[split].filepaths, dataset.info.features)


def _decode(paths: list[epath.Path], features: tfds.features.FeaturesDict) -> Iterator[Example]:
    import tensorflow as tf

    # Parsing the records here is many times faster than taking tensors from tf.data one by one.
    scalars = {key for key, feature in features.items() if not feature.shape}
    for records in tf.data.TFRecordDataset(list(map(str, paths))).batch(256).as_numpy_iterator():
        for record in records:
            example = {}
            for key, feature in tf.train.Example.FromString(record).features.feature.items():
                values = [*map(bytes.decode, feature.bytes_list.value), *feature.int64_list.value]
                example[key] = values[0] if key in scalars else values
            yield example

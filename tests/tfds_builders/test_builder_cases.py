"""TFDS's own checks, on every config."""

from typing import ClassVar

import pytest
import tensorflow_datasets as tfds

from tfds_builders.cateval import CatEval
from tfds_builders.natcat import NatCat
from tfds_builders.reuters import Reuters
from tfds_builders.wsd import Wsd


class OnSamples:
    @pytest.fixture(autouse=True)
    def use_samples(self, sample_folder, monkeypatch):
        monkeypatch.setenv("NATCAT_DATA", str(sample_folder))
        monkeypatch.setattr(type(self), "EXAMPLE_DIR", sample_folder)


class TestNatCatSources(OnSamples, tfds.testing.DatasetBuilderTestCase):
    DATASET_CLASS = NatCat
    BUILDER_CONFIG_NAMES_TO_TEST = tuple(n for n in NatCat.builder_configs if "all" not in n)
    SPLITS: ClassVar = {"train": 2}


class TestNatCatTogether(OnSamples, tfds.testing.DatasetBuilderTestCase):
    DATASET_CLASS = NatCat
    BUILDER_CONFIG_NAMES_TO_TEST = ("all", "all_full")
    SPLITS: ClassVar = {"train": 6}


class TestTasksWithTrainSplits(OnSamples, tfds.testing.DatasetBuilderTestCase):
    DATASET_CLASS = CatEval
    BUILDER_CONFIG_NAMES_TO_TEST = (
        "agnews",
        "dbpedia",
        "yahoo",
        "20newsgroups",
        "yelp2",
        "amazon2",
    )
    SPLITS: ClassVar = {"test": 2, "train": 2}


class TestHalfSeenTasks(OnSamples, tfds.testing.DatasetBuilderTestCase):
    DATASET_CLASS = CatEval
    BUILDER_CONFIG_NAMES_TO_TEST = ("emotion", "situation")
    SPLITS: ClassVar = {"test": 2, "dev": 2, "train_v0": 2, "train_v1": 2}


class TestSst2(OnSamples, tfds.testing.DatasetBuilderTestCase):
    DATASET_CLASS = CatEval
    BUILDER_CONFIG_NAMES_TO_TEST = ("sst2",)
    SPLITS: ClassVar = {"test": 2, "train": 2, "dev": 2}


class TestNytimes(OnSamples, tfds.testing.DatasetBuilderTestCase):
    DATASET_CLASS = CatEval
    BUILDER_CONFIG_NAMES_TO_TEST = ("nytimes",)
    SPLITS: ClassVar = {"test": 1, "train": 2, "dev": 1}


class TestComment(OnSamples, tfds.testing.DatasetBuilderTestCase):
    DATASET_CLASS = CatEval
    BUILDER_CONFIG_NAMES_TO_TEST = ("comment",)
    SPLITS: ClassVar = {"test": 2}


class TestReuters(OnSamples, tfds.testing.DatasetBuilderTestCase):
    DATASET_CLASS = Reuters
    SPLITS: ClassVar = {"test": 2, "train": 2}


class TestWsd(OnSamples, tfds.testing.DatasetBuilderTestCase):
    DATASET_CLASS = Wsd
    SPLITS: ClassVar = {"test": 2}

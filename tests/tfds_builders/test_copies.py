"""Prepared data belongs to the files that it was made from."""

import os
import pickle
import shutil
import subprocess
import sys

import pytest
import tensorflow_datasets as tfds

import tfds_builders
from tfds_builders.sources import MissingFileError

SST2_TEST = "cateval/sst2/stsa.binary.test"


def texts(source=None):
    return sorted(row["text"] for row in tfds_builders.read("cateval/sst2", "test", source))


def python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)


def test_each_folder_gets_its_own_data(sample_folder, tmp_path, monkeypatch):
    other = shutil.copytree(sample_folder, tmp_path / "other")
    (other / SST2_TEST).write_text("1 other\n")
    monkeypatch.setenv("NATCAT_DATA", str(other))
    assert texts(sample_folder) == ["dull test", "fine test"]
    assert texts() == ["other"]
    assert texts(sample_folder) == ["dull test", "fine test"]


def test_an_edit_of_the_same_size_is_noticed(sample_folder):
    path = sample_folder / SST2_TEST
    texts(sample_folder)
    later = path.stat().st_mtime_ns + 1_000_000
    path.write_text(path.read_text().replace("dull", "drab"))
    os.utime(path, ns=(later, later))
    assert texts(sample_folder) == ["drab test", "fine test"]


def test_unchanged_files_are_not_built_again(sample_folder):
    first = tfds_builders.prepare("cateval/sst2", sample_folder)
    again = tfds_builders.builder("cateval/sst2", sample_folder)
    assert again.is_prepared() and again.data_dir == first.data_dir
    assert pickle.loads(pickle.dumps(first)).data_dir == first.data_dir


def test_a_copy_never_has_the_official_version(sample_folder):
    copy = tfds_builders.prepare("cateval/sst2", sample_folder)
    assert copy.info.metadata["official"] == {"test": False, "train": False, "dev": False}
    assert tfds.builder("cateval/sst2").data_dir == copy.data_dir
    assert not tfds.builder("cateval/sst2:1.0.0").is_prepared()


def test_a_manual_dataset_needs_its_folder_only_once(sample_folder):
    with pytest.raises(MissingFileError, match=r"cachopo\.org.*<folder>/reuters/r8-test"):
        tfds_builders.prepare("reuters/r8")
    built = tfds_builders.prepare("reuters/r8", sample_folder)
    assert tfds_builders.prepare("reuters/r8").data_dir == built.data_dir


def test_tfds_alone_loads_what_was_prepared(sample_folder):
    tfds_builders.prepare("cateval/comment", sample_folder)
    result = python(
        "import sys, tensorflow_datasets as tfds\n"
        "rows, info = tfds.load('cateval/comment', split='test', with_info=True)\n"
        "print(len(list(rows)), info.metadata['official'], 'tfds_builders' in sys.modules)"
    )
    assert result.stdout == "2 {'test': False} False\n"


@pytest.mark.parametrize(
    "modules",
    [
        "natcat_tf, tensorflow_datasets",
        "tensorflow_datasets, natcat_tf",
        "natcat_tf, tfds_builders.sources",
        "tfds_builders, natcat_tf",
    ],
)
def test_any_order_of_imports_registers_the_builders_and_stays_light(modules):
    result = python(
        f"import sys, {modules}\n"
        "import tensorflow_datasets as tfds\n"
        "names = 'natcat natcat_dumps cateval reuters wsd'.split()\n"
        "print([tfds.builder_cls(name).name for name in names] == names)\n"
        "print({'tensorflow', 'apache_beam', 'spacy'} & set(sys.modules))"
    )
    assert result.stdout == "True\nset()\n"

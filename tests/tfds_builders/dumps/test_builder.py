import os
import subprocess
import sys
import types

import pytest
import tensorflow_datasets as tfds

from tfds_builders.natcat_dumps import NatCatDumps, category_names
from tfds_builders.sources import EmptyDatasetError, MalformedFileError, MissingFileError

POST = {"id": "a", "subreddit": "pics", "title": "A cat"}


class TestContract(tfds.testing.DatasetBuilderTestCase):
    DATASET_CLASS = NatCatDumps
    SPLITS = {"train": 1}
    SKIP_TF1_GRAPH_MODE = True

    @pytest.fixture(autouse=True)
    def write_dumps(self, dumps, monkeypatch):
        dumps.pages([(1, "Inn", dumps.LONG + "[[Category:Rivers]]")])
        dumps.posts("math.stackexchange.com", [(1, 1, "Why?", "")])
        dumps.submissions("RS_2019-01.bz2", [POST])
        # Loaded now, because TFDS's test case forbids the way spaCy opens its own files.
        category_names.recogniser(category_names.SPACY_MODEL)
        monkeypatch.setenv("NATCAT_DATA", str(dumps.source))
        monkeypatch.setattr(type(self), "EXAMPLE_DIR", dumps.source)


def test_other_dumps_give_other_data_which_tfds_alone_loads(dumps):
    dumps.submissions("RS_2019-01", [POST])
    assert dumps.build("reddit") == {"A cat": ["pics"]}
    dumps.submissions("RS_2019-01", [{**POST, "title": "A big dog"}])
    assert dumps.build("reddit") == {"A big dog": ["pics"]}
    script = (
        "import tensorflow_datasets as tfds\n"
        "(row,) = tfds.as_numpy(tfds.load('natcat_dumps/reddit', split='train'))\n"
        "print(row['text'], row['categories'], row['negatives'], row['source'])"
    )
    environment = {**os.environ, "TFDS_DATA_DIR": str(dumps.data_dir)}
    output = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    assert output == "b'A big dog' [b'pics'] [] b'reddit'\n"


@pytest.mark.parametrize(
    ("content", "error", "message"),
    [
        ('{"id": "a", "title": "A"}\n{"id', MalformedFileError, "RS_2019-01, line 2"),
        ('{"id": "a", "body": "A comment"}\n', MalformedFileError, "line 1: expected a submission"),
        ('{"id": "a", "title": "A"}\n', EmptyDatasetError, "RS_2019-01"),
        ('{"id": "a", "title": "A", "score": NaN}\n', MalformedFileError, "line 1: .*score"),
        (None, MissingFileError, "Pushshift.*dumps/RS_"),
    ],
)
def test_failure_is_plain_and_leaves_nothing(dumps, caplog, content, error, message):
    if content:
        dumps.write("RS_2019-01", content)
    with pytest.raises(error, match=message):
        dumps.build("reddit")
    assert "Traceback" not in caplog.text
    assert not list(dumps.data_dir.glob("natcat_dumps/reddit/*"))


def test_dumps_beyond_one_process_are_refused(dumps, monkeypatch):
    dumps.submissions("RS_2019-01", [POST])
    monkeypatch.setattr("psutil.virtual_memory", lambda: types.SimpleNamespace(total=10))
    with pytest.raises(ValueError, match="Name a Beam runner"):
        dumps.build("reddit")


def test_missing_library_names_the_extra(dumps, monkeypatch):
    monkeypatch.setitem(sys.modules, "py7zr", None)
    with pytest.raises(ModuleNotFoundError, match=r'pip install "natcat-tf\[dumps\]"'):
        dumps.build("reddit")

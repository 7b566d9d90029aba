import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from natcat_tf import zoo
from natcat_tf.storage import catalogue
from natcat_tf.zoo.handles import resolve
from natcat_tf.zoo.pinning import PinnedModel


def test_a_name_is_its_newest_version_and_a_version_is_itself(shipped):
    assert zoo.list_models() == ["other-natcat", "tiny-natcat"]
    handles = ["tiny-natcat", "tiny-natcat/2", "zoo://tiny-natcat/1"]
    assert [resolve(handle).manifest.version for handle in handles] == [10, 2, 1]


@pytest.mark.parametrize(
    ("handle", "error", "cause"),
    [
        ("tiny-natcat/3", ValueError, "a version of tiny-natcat: 1, 2, 10"),
        ("tiny-natcat/../other-natcat/1", ValueError, "a version of tiny-natcat"),
        ("Tiny_NatKat", ValueError, "Did you mean tiny-natcat"),
        ("", ValueError, "one of other-natcat, tiny-natcat"),
        ("./absent", FileNotFoundError, "no such path"),
        (Path("tiny-natcat"), FileNotFoundError, "no such path"),
        (".", FileNotFoundError, "manifest.json"),
        ("ftp://127.0.0.1/model.tar.gz", ValueError, "https://, hf:// or zoo://"),
        (None, TypeError, "name, path or URL"),
    ],
)
def test_a_wrong_handle_names_its_cause(shipped, monkeypatch, tmp_path, handle, error, cause):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(error, match=cause):
        zoo.load(handle)


def test_a_folder_never_stands_in_for_the_zoo_model_of_its_name(
    shipped, variant, monkeypatch, tmp_path
):
    monkeypatch.chdir(tmp_path)
    Path("tiny-natcat").mkdir()
    assert resolve("tiny-natcat").manifest.version == 10
    variant(Path("tiny-natcat"), name="mine")
    with pytest.raises(ValueError, match="could be either"):
        resolve("tiny-natcat")
    assert resolve("./tiny-natcat").manifest.name == "mine"
    assert resolve("zoo://tiny-natcat").manifest.name == "tiny-natcat"


def test_relative_and_home_paths_open(variant, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    variant(Path("~/my models [é]/news"), name="news")
    for handle in ("my models [é]/news", "~/my models [é]/news/", tmp_path / "my models [é]/news"):
        assert resolve(handle).manifest.name == "news"


def test_a_saved_classifier_outlives_the_zoo(shipped, tmp_path):
    texts = ["oil prices rise", "the team won"]
    news = zoo.load("tiny-natcat").with_labels({"b": "business", "a": "sports"}, threshold=0.4)
    news.save(tmp_path / "news")
    shutil.rmtree(shipped)
    again = zoo.load(tmp_path / "news")
    np.testing.assert_array_equal(again.score(texts), news.score(texts))
    assert (again.labels, again.settings) == (["b", "a"], news.settings)


def test_a_pinned_name_keeps_its_version(shipped, variant):
    pinned = PinnedModel.of("tiny-natcat")
    variant(shipped / "tiny-natcat/11", version=11)
    assert resolve(pinned.handle).manifest.version == 10


def test_a_mistyped_name_is_refused_before_tensorflow_starts():
    program = (
        "import sys; from natcat_tf import zoo\n"
        "try: zoo.load('no-such-model')\n"
        "except ValueError: print('tensorflow' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "False\n"


@pytest.mark.parametrize(
    "handle", [f"{name}/{n}" for name in zoo.list_models() for n in catalogue.versions(name)]
)
def test_each_shipped_model_is_whole_and_is_what_its_folder_says(handle):
    manifest = resolve(f"zoo://{handle}").manifest
    assert f"{manifest.name}/{manifest.version}" == handle
    assert manifest.licence and manifest.training_data
    # With no version, a saved copy's tags would change along with the zoo.
    assert not manifest.retriever or (
        "/" in manifest.retriever and catalogue.has(manifest.retriever)
    )

import json
import os
import subprocess

import pytest
from click.testing import CliRunner

from natcat_tf.cli.main import main
from natcat_tf.storage import archives
from natcat_tf.storage.checksums import sha256
from natcat_tf.zoo.handles import resolve

HUB_LOAD = """
import json, sys
import tensorflow as tf, tensorflow_hub, tensorflow_text
model = tensorflow_hub.load(sys.argv[1])
outputs = model.signatures["serving_default"](text=tf.constant(sys.argv[2:]))
print(json.dumps(outputs["scores"].numpy().tolist()))
"""


def natcat_zoo(*arguments):
    return CliRunner().invoke(main, ["zoo", *map(str, arguments)], catch_exceptions=False)


@pytest.fixture(scope="module")
def news(tiny_model):
    return tiny_model("dual", "bert").with_labels(["sports", "business"])


@pytest.fixture(scope="module")
def for_tfhub(news, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tfhub")
    news.save(folder / "news")
    assert natcat_zoo("pack", folder / "news", folder / "news.tar.gz", "--tfhub").exit_code == 0
    return folder / "news.tar.gz"


def test_list_shows_each_version_with_its_scores(shipped):
    assert [line.split() for line in natcat_zoo("list").stdout.splitlines()] == [
        ["model", "CatEval-10", "description"],
        ["other-natcat/1", "-", "Not", "measured."],
        ["tiny-natcat/1", f"{0.5125:.1%}"],
        ["tiny-natcat/2", "52.5%"],
        ["tiny-natcat/10", "62.5%"],
    ]


def test_show_describes_any_handle(shipped, news, tmp_path):
    assert "62.5%" in natcat_zoo("show", "tiny-natcat").stdout
    news.save(tmp_path / "news")
    assert "'sports', 'business'" in natcat_zoo("show", tmp_path / "news").stdout


def test_show_prints_a_manifest_as_plain_text(variant, tmp_path):
    folder = variant(tmp_path / "model", description="one\x1b]0;title\x07\ntwo")
    assert "one ]0;title  two" in natcat_zoo("show", folder).stdout


def test_an_error_is_one_line(shipped):
    result = natcat_zoo("show", "tiny-natcat/3")
    assert (result.exit_code, len(result.stderr.splitlines())) == (1, 1)


def test_pack_prints_the_checksum_of_an_archive_that_opens(shipped, tmp_path):
    path = tmp_path / "out/tiny.tar.gz"
    assert natcat_zoo("pack", "tiny-natcat/2", path).stdout == f"{sha256(path)}  {path}\n"
    assert resolve(path).manifest.version == 2
    assert "a new file" in natcat_zoo("pack", "tiny-natcat", path).stderr
    assert ".tar.gz" in natcat_zoo("pack", "tiny-natcat", tmp_path / "tiny.zip").stderr


def test_an_archive_for_tfhub_is_a_saved_model_at_its_root(for_tfhub, news, tmp_path):
    import tensorflow as tf

    archives.unpack(for_tfhub, tmp_path / "unpacked", source=for_tfhub)
    model = tf.saved_model.load(tmp_path / "unpacked")
    outputs = model.signatures["serving_default"](text=tf.constant(["oil prices rise"]))
    assert outputs["score"][0].numpy() == pytest.approx(
        news.classify("oil prices rise").score, abs=1e-4
    )


@pytest.mark.skipif(
    "NATCAT_TFHUB_PYTHON" not in os.environ,
    reason="NATCAT_TFHUB_PYTHON does not name a Python that has tensorflow-hub and tensorflow-text",
)
def test_tensorflow_hub_loads_it_from_a_server(server, for_tfhub, news, tmp_path):
    texts = ["Oil prices rise", "the team won the café 😀"]
    server.files["/news.tar.gz"] = for_tfhub.read_bytes()
    output = subprocess.check_output(
        [os.environ["NATCAT_TFHUB_PYTHON"], "-c", HUB_LOAD, f"{server.url}/news.tar.gz", *texts],
        cwd=tmp_path,
        env=os.environ | {"TFHUB_CACHE_DIR": str(tmp_path / "tfhub")},
    )
    for found, expected in zip(json.loads(output), news.classify(texts), strict=True):
        assert found == pytest.approx([expected.scores[name] for name in news.labels], abs=1e-4)

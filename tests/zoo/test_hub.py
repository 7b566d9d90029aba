"""The Hugging Face client is the real one; the Hub is a file server on loopback."""

import re
import shutil
import time

import numpy as np
import pytest

from natcat_tf import zoo
from natcat_tf.backbones.family import ARRAYS
from natcat_tf.storage import limits
from natcat_tf.storage.archives import files_under
from natcat_tf.zoo import packing
from natcat_tf.zoo.handles import resolve
from natcat_tf.zoo.pinning import PinnedModel

FIRST, SECOND = "1" * 40, "2" * 40
TEXTS, LABELS = ["oil prices rise"], ["sports", "business"]


@pytest.fixture
def publish(server, variant, tmp_path):
    def upload(name, commit, *tags):
        folder = variant(tmp_path / name, name=name)
        (folder / "unlisted.py").write_text("print()")
        server.publish("me/news", files_under(folder), commit, *tags)

    return upload


def test_a_repository_loads_and_then_works_offline(server, publish, tiny_model):
    publish("first", FIRST)
    resolve("hf://me/news")
    assert not [path for path in server.downloads if "unlisted" in path]
    server.stop()
    expected = tiny_model("dual", "bert").score(TEXTS, LABELS)
    np.testing.assert_allclose(zoo.load("hf://me/news").score(TEXTS, LABELS), expected, atol=1e-5)
    with pytest.raises(ConnectionError, match="Could not download"):
        resolve("hf://me/news", refresh=True)


def test_a_timeout_of_decades_does_no_harm(publish, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_ETAG_TIMEOUT", 1_500_000_000)
    publish("first", FIRST)
    assert resolve("hf://me/news").manifest.name == "first"


def test_a_branch_moves_only_on_refresh_and_a_revision_never(publish):
    publish("first", FIRST, "v1")
    pinned = PinnedModel.of("hf://me/news")
    publish("second", SECOND)
    assert resolve("hf://me/news").manifest.name == "first"
    assert resolve("hf://me/news", refresh=True).manifest.name == "second"
    assert resolve("hf://me/news").manifest.name == "second"
    for handle in ("hf://me/news@v1", f"hf://me/news@{FIRST}", pinned.handle):
        assert resolve(handle).manifest.name == "first"


@pytest.mark.parametrize(
    ("handle", "error", "cause"),
    [
        ("hf://me/absent", FileNotFoundError, "me/absent@main.*HF_TOKEN"),
        ("hf://me/news@v9", FileNotFoundError, "me/news@v9"),
        ("hf://news", ValueError, "hf://owner/repo"),
        ("hf://me/news@a/../../b", ValueError, "hf://owner/repo"),
    ],
)
def test_a_wrong_address_names_its_cause(publish, handle, error, cause):
    publish("first", FIRST)
    with pytest.raises(error, match=cause):
        resolve(handle)


def test_a_repository_past_the_limit_is_refused_before_it_comes(server, publish, monkeypatch):
    publish("first", FIRST)
    monkeypatch.setattr(limits, "MAX_BYTES", 50_000)
    with pytest.raises(ValueError, match="at most"):
        resolve("hf://me/news")
    assert not [path for path in server.downloads if path.endswith(ARRAYS)]


def test_a_backbone_is_fetched_once_at_its_pinned_commit(server, on_public_backbone, tiny_model):
    server.publish("tests/backbone", {ARRAYS: on_public_backbone / "manifest.json"}, SECOND)
    resolve(on_public_backbone).backbone_folder()
    server.stop()
    expected = tiny_model("dual", "bert").score(TEXTS, LABELS)
    found = zoo.load(on_public_backbone).score(TEXTS, LABELS)
    np.testing.assert_allclose(found, expected, atol=1e-5)


def test_a_first_load_with_no_network_says_what_it_needs(server, on_public_backbone):
    server.stop()
    with pytest.raises(ConnectionError, match=r"tests/backbone.*needed once"):
        zoo.load(on_public_backbone)


def test_the_advice_for_a_damaged_backbone_works(on_public_backbone):
    stored = resolve(on_public_backbone)
    path = stored.backbone_folder() / ARRAYS
    whole = path.read_bytes()
    path.resolve().chmod(0o600)
    path.write_bytes(whole[:-1])
    with pytest.raises(ValueError, match=f"delete {re.escape(str(path.resolve()))} "):
        zoo.load(on_public_backbone)
    path.resolve().unlink()
    assert (stored.backbone_folder() / ARRAYS).read_bytes() == whole


def test_an_archive_with_its_backbone_never_needs_the_hub(server, on_public_backbone, tmp_path):
    light = resolve(on_public_backbone)
    packing.pack(light, tmp_path / "whole.tar.gz", with_backbone=True)
    expected = (light.backbone_folder() / ARRAYS).read_bytes()
    server.stop()
    shutil.rmtree(tmp_path / "hub")
    assert (resolve(tmp_path / "whole.tar.gz").backbone_folder() / ARRAYS).read_bytes() == expected


def test_a_first_download_outlasts_a_busy_hub(server, publish, monkeypatch):
    publish("first", FIRST)
    waits = []
    monkeypatch.setattr(time, "sleep", waits.append)
    server.refusals = {"HEAD": [429, 503, 503, 429], "GET": [503, 429, 503]}
    assert resolve("hf://me/news").manifest.name == "first"
    assert server.refusals == {"HEAD": [], "GET": []}
    assert waits[:4] == [3, 3, 4, 8]  # Never less than it asks for.

    server.refusals["HEAD"] = [503] * 100
    with pytest.raises(ConnectionError, match=r"Could not download.*503"):
        resolve("hf://me/news", refresh=True)


def test_an_ensemble_comes_with_its_members(server, tiny_folder, tmp_path):
    both = zoo.load([tiny_folder("dual", "bert")] * 2)
    both.save(tmp_path / "both")
    server.publish("me/both", files_under(tmp_path / "both"), FIRST)
    assert resolve("hf://me/both").fingerprint == both.stored.fingerprint

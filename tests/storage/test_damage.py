import json
import re

import numpy as np
import pytest

from natcat_tf import zoo
from natcat_tf.storage.arrays import encode_arrays
from natcat_tf.storage.backbones import checksums
from natcat_tf.storage.manifest import FORMAT_VERSION, Backbone
from natcat_tf.storage.names import CATEGORIES, HEAD, MANIFEST, OWN_BACKBONE, WEIGHTS
from natcat_tf.storage.saving import save
from natcat_tf.storage.stored_model import StoredModel

FILES = [MANIFEST, WEIGHTS, HEAD, CATEGORIES, *OWN_BACKBONE]


@pytest.fixture
def folder(tiny_model, tmp_path):
    tiny_model("dual", "bert").with_labels(["sports", "business"]).save(tmp_path / "news")
    return tmp_path / "news"


def change_manifest(folder, **changes):
    (folder / MANIFEST).write_text(
        json.dumps(json.loads((folder / MANIFEST).read_text()) | changes)
    )


@pytest.mark.parametrize("name", FILES)
def test_a_cut_changed_or_missing_file_is_named(folder, name):
    whole = (folder / name).read_bytes()
    for content in (b"", whole[: len(whole) // 2], whole[:-1] + bytes([whole[-1] ^ 1])):
        (folder / name).write_bytes(content)
        with pytest.raises(ValueError, match=f"{re.escape(name)} is damaged"):
            zoo.load(folder)
    (folder / name).unlink()
    with pytest.raises(FileNotFoundError, match=re.escape(name)):
        zoo.load(folder)


def test_a_newer_format_asks_for_an_upgrade_and_is_not_saved_over(folder, tiny_model):
    change_manifest(folder, format_version=FORMAT_VERSION + 1, network="unheard of")
    with pytest.raises(ValueError, match="newer natcat-tf; upgrade"):
        zoo.load(folder)
    with pytest.raises(FileExistsError, match="newer natcat-tf"):
        tiny_model("dual", "bert").save(folder)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"checksums": {}}, "none for"),
        ({"checksums": {"../outside": "0"}}, "checksums"),
        ({"network": {"kind": "os.system"}}, "kind"),
        ({"network": {"kind": "binary_scorer"}}, "do not make the network"),
        ({"calibration": {"temperature": 0}}, "temperature"),
        ({"treshold": 0.5}, "treshold"),
    ],
)
def test_a_wrong_manifest_names_its_cause(folder, changes, cause):
    change_manifest(folder, **changes)
    with pytest.raises(ValueError, match=f"damaged.*{cause}"):
        zoo.load(folder)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        (WEIGHTS, b"\x80\x04N.", ""),  # A pickle.
        (WEIGHTS, encode_arrays({"head.even_cosine": np.float32("nan")}), "NaN"),
        (HEAD, encode_arrays({"weights": np.ones((32, 3)), "bias": np.ones(3)}), "Expected arrays"),
    ],
    ids=["pickle", "NaN", "shape"],
)
def test_wrong_arrays_with_right_checksums_are_refused(folder, name, content, cause):
    stored = StoredModel.open(folder)
    save(stored.with_files({name: content}), folder)
    with pytest.raises(ValueError, match=f"{re.escape(name)} is damaged.*{cause}"):
        zoo.load(folder)


def test_an_index_cannot_send_the_loader_to_other_files(folder):
    (folder / "backbone/model.safetensors.index.json").write_text('{"weight_map": {}}')
    with pytest.raises(ValueError, match="arrays are all in"):
        zoo.load(folder)


@pytest.mark.parametrize("error", [ImportError, AttributeError, TypeError])
def test_a_library_that_does_not_fit_is_not_called_damage(folder, monkeypatch, error):
    def unfit(*_, **__):
        raise error("another version's API")

    monkeypatch.setattr("keras_hub.models.Backbone.from_preset", unfit)
    with pytest.raises(error, match="another version's API"):
        StoredModel.open(folder).network()


def test_nor_is_its_refusal_of_a_backbone_that_is_pinned(folder, monkeypatch):
    def unfit(*_, **__):
        raise ValueError("Unrecognized keyword arguments")

    pinned = Backbone(repository="a/b", revision="0" * 40, checksums=checksums(folder / "backbone"))
    monkeypatch.setattr("natcat_tf.storage.backbones.fetch", lambda _: folder / "backbone")
    monkeypatch.setattr("keras_hub.models.Backbone.from_preset", unfit)
    with pytest.raises(ValueError, match=r"^Unrecognized"):
        StoredModel.open(folder).with_fields(backbone=pinned).network()

import itertools
import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from natcat_tf import zoo
from natcat_tf.storage.archives import files_under
from natcat_tf.storage.names import HEAD, WEIGHTS
from natcat_tf.storage.saving import check_replaceable
from natcat_tf.storage.stored_model import StoredModel
from natcat_tf.system.replacing import replace_folder

TEXTS, LABELS = ["oil prices rise", "the team won"], ["sports", "business"]


@pytest.fixture
def model(tiny_model):
    return tiny_model("dual", "bert")


def contents(folder):
    return {name: path.read_bytes() for name, path in files_under(folder).items()}


def test_an_open_model_keeps_its_weights_and_calibration(model, tmp_path):
    model.save(tmp_path / "new/folder")
    again = zoo.load(tmp_path / "new/folder")
    assert again.fingerprint == model.fingerprint
    np.testing.assert_allclose(again.score(TEXTS, LABELS), model.score(TEXTS, LABELS), atol=1e-5)


def test_a_classifier_can_be_saved_over_the_folder_that_it_came_from(tiny_model, tmp_path):
    fixed = tiny_model("one_pass", "roberta").with_labels(LABELS)
    fixed.save(tmp_path / "news")
    zoo.load(tmp_path / "news").with_options(threshold=0.25).save(tmp_path / "news")
    again = zoo.load(tmp_path / "news")
    assert again.settings.threshold == 0.25
    np.testing.assert_allclose(again.score(TEXTS), fixed.score(TEXTS), atol=1e-5)


def test_an_empty_folder_or_an_earlier_save_is_replaced_and_stays_private(model, tmp_path):
    (tmp_path / "model").mkdir(mode=0o700)
    model.with_labels(LABELS).save(tmp_path / "model")
    model.save(tmp_path / "model")
    assert not (tmp_path / "model" / HEAD).exists()
    assert (tmp_path / "model").stat().st_mode & 0o777 == 0o700
    assert [path.name for path in tmp_path.iterdir()] == ["model"]


def test_saving_through_a_link_keeps_the_link(model, tmp_path):
    model.save(tmp_path / "real")
    (tmp_path / "link").symlink_to("real")
    model.with_labels(LABELS).save(tmp_path / "link")
    assert (tmp_path / "link").is_symlink() and (tmp_path / "real" / HEAD).exists()


@pytest.mark.parametrize("earlier_save", [False, True])
@pytest.mark.parametrize(
    "name", ["notes.txt", ".git/HEAD", "backbone/notes.txt", "categories.tsv", "manifest.json"]
)
def test_a_file_that_a_person_wrote_is_never_lost(model, tmp_path, earlier_save, name):
    if earlier_save:
        model.save(tmp_path / "folder")
    (tmp_path / "folder" / name).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / "folder" / name).write_text('{"mine": 1}')
    before = contents(tmp_path)
    with pytest.raises(FileExistsError, match="an earlier save"):
        model.save(tmp_path / "folder")
    assert contents(tmp_path) == before


@pytest.mark.parametrize("target", ["backbone", "."])
def test_neither_a_file_nor_its_folder_is_replaced(model, tmp_path, target):
    (tmp_path / "backbone").write_text("mine")
    with pytest.raises(FileExistsError):
        model.save(tmp_path / target)
    assert contents(tmp_path) == {"backbone": b"mine"}


def test_the_working_directory_is_not_replaced(model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(FileExistsError, match="working directory"):
        model.save("")


def test_a_file_that_arrives_during_a_save_is_kept(tmp_path):
    (tmp_path / "folder").mkdir()
    with pytest.raises(FileExistsError), replace_folder(tmp_path / "folder", check_replaceable):
        (tmp_path / "folder/late").write_text("mine")
    assert contents(tmp_path) == {"folder/late": b"mine"}


@pytest.mark.parametrize("error", [KeyboardInterrupt, OSError])
def test_a_save_that_fails_leaves_the_previous_one_and_no_litter(model, tmp_path, error):
    model.save(tmp_path / "model")
    before = contents(tmp_path)
    with pytest.raises(error), replace_folder(tmp_path / "model") as new:
        (new / WEIGHTS).write_text("half")
        raise error
    assert contents(tmp_path) == before


def test_a_save_does_not_clear_away_another_that_is_running(model, tmp_path):
    with replace_folder(tmp_path / "model") as slow:
        shutil.copytree(model.stored.folder, slow, dirs_exist_ok=True)
        model.with_labels(LABELS).save(tmp_path / "model")
    assert StoredModel.open(tmp_path / "model").manifest == model.stored.manifest


@pytest.mark.parametrize("can_swap", [True, False])
def test_a_save_killed_at_any_step_leaves_a_whole_model(tmp_path, can_swap):
    script = Path(__file__).with_name("kill_each_step.py")
    output = subprocess.check_output([sys.executable, script, tmp_path, str(can_swap)])
    left, copies = zip(*map(json.loads, output.splitlines()), strict=True)
    assert [name for name, _ in itertools.groupby(left)] == ["old", "new"]
    assert set(copies) == {1}


def test_a_model_whose_folder_changed_is_not_saved_with_other_weights(model, tiny_model, tmp_path):
    model.save(tmp_path / "source")
    loaded = zoo.load(tmp_path / "source")
    tiny_model("one_pass", "roberta").save(tmp_path / "source")
    with pytest.raises(ValueError, match="removed or replaced since"):
        loaded.save(tmp_path / "copy")
    assert not (tmp_path / "copy").exists()

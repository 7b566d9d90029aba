"""Everything that a user of 0.2.0 may have stored, with what 0.2.0 made of it.

Never write format_2/ again: it stands for what users have. Its tiny networks are random, and its
WordNet is made up. Each run was stopped after its checkpoint at step 8 of 12.
"""

import json
import pickle
import runpy
import tarfile
from pathlib import Path

import msgspec
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from natcat_tf import baselines, zoo
from natcat_tf.cli.main import main
from natcat_tf.senses import finder
from natcat_tf.senses.lexicon import Lexicon
from natcat_tf.storage import catalogue
from natcat_tf.training import loop, transfer_set
from natcat_tf.training.recipe import read_recipe
from natcat_tf.training.run import train

FOLDER = Path(__file__).with_name("format_2")
RECORDED = json.loads((FOLDER / "recorded.json").read_text(encoding="utf-8"))
TEXTS, LABELS = RECORDED["texts"], RECORDED["labels"]


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("format_2")
    with tarfile.open(FOLDER / "stored.tar.xz") as archive:
        archive.extractall(folder)
    return folder


@pytest.fixture(autouse=True)
def cache(unpacked, monkeypatch):
    """One for all these tests, which run among the stored files."""
    monkeypatch.chdir(unpacked)
    lexicon = msgspec.json.decode(Path("lexicon.json").read_bytes(), type=Lexicon)
    monkeypatch.setattr(finder, "load_lexicon", lambda _: lexicon)


def assert_close(found, expected):
    np.testing.assert_allclose(found, expected, atol=1e-4, rtol=0)


def assert_as_recorded(model, expected):
    fixed = model if hasattr(model, "labels") else model.with_labels(LABELS)
    predictions = fixed.classify(TEXTS)
    assert fixed.labels == expected["labels"]
    assert_close(fixed.score(TEXTS), expected["logits"])
    assert [list(each.labels) for each in predictions] == expected["passing"]
    assert [each.scores for each in predictions] == [
        pytest.approx(scores, abs=1e-4) for scores in expected["scores"]
    ]


@pytest.mark.parametrize("name", RECORDED["models"])
def test_a_saved_classifier_answers_as_it_did_and_saves_again(name, tmp_path):
    model = zoo.load(f"models/{name}")
    assert_as_recorded(model, RECORDED["models"][name])
    model.save(tmp_path / "again")
    assert_as_recorded(zoo.load(tmp_path / "again"), RECORDED["models"][name])


def test_a_fine_tuned_gpt2():
    assert_close(
        baselines.load("fine-tuned-gpt2").score(TEXTS[:4], LABELS), RECORDED["resumed"]["gpt2"]
    )


def test_a_pickled_estimator(unpacked, monkeypatch):
    monkeypatch.setattr(catalogue, "ROOT", unpacked / "zoo")
    estimator = pickle.loads(Path("estimator.pickle").read_bytes())
    assert estimator.predict(TEXTS).tolist() == RECORDED["estimator"]["classes"]
    assert_close(estimator.predict_proba(TEXTS), RECORDED["estimator"]["scores"])


@pytest.mark.parametrize("name", RECORDED["resumed"])
def test_a_stopped_run_ends_as_it_would_have(name, monkeypatch):
    # Every student also learns these built-in labels, which were more in 0.2.0.
    for constant, words in json.loads((FOLDER / "student_labels.json").read_bytes()).items():
        monkeypatch.setattr(transfer_set, constant, words)
    steps, step = [], loop.Trainer.step
    monkeypatch.setattr(loop.Trainer, "step", lambda self, n: steps.append(n) or step(self, n))
    train(read_recipe(f"{name}.toml"), output := Path("runs", name))
    assert steps == [8, 9, 10, 11]
    model = baselines.load(output) if name == "gpt2" else zoo.load(output, precision="float32")
    logits = model.score(TEXTS[:4]) if name == "senses" else model.score(TEXTS[:4], LABELS)
    # A student's weights and the fusion layers are rounded to float16 when they are saved.
    tolerance = 5e-3 if name in ("student", "senses") else 1e-4
    np.testing.assert_allclose(logits, RECORDED["resumed"][name], atol=tolerance, rtol=0)


def test_a_killed_file_job_goes_on():
    result = CliRunner().invoke(main, "classify job/in.csv -m models/taught -o job/out.csv")
    assert "Continued a run" in result.output
    found, expected = pd.read_csv("job/out.csv"), pd.read_csv("job/unbroken.csv")
    pd.testing.assert_frame_equal(found, expected, atol=1.01e-4, rtol=0)  # Scores have 4 decimals.


@pytest.mark.parametrize("name", RECORDED["datasets"])
def test_a_prepared_dataset(name):
    import tensorflow_datasets as tfds

    expected = RECORDED["datasets"][name]
    rows = tfds.load(name, split=expected["split"], data_dir="datasets", download=False)
    assert sorted(row["text"].decode() for row in tfds.as_numpy(rows)) == expected["texts"]


def test_an_export_serves_and_takes_a_next_version():
    load = runpy.run_path(str(FOLDER.parents[1] / "export/session_client.py"))["load"]
    assert zoo.load("models/taught").export("export") == Path("export/2")
    for version in ("export/1", "export/2"):
        assert_close(load(version)(text=TEXTS)["scores"], RECORDED["export"])

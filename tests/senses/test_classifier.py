"""From a labelled table to a classifier, its saved copy and its export."""

import json
import shutil

import numpy as np
import pytest
import tensorflow as tf
from scipy.special import expit

from natcat_tf import zoo
from natcat_tf.training import loop
from natcat_tf.training.labelled import read_labelled
from natcat_tf.training.recipe import read_recipe

AWKWARD = ["", " \n", "won the", "Café OIL\x00banks’ match", "the team won the match " * 50]


@pytest.fixture(scope="module")
def recipe(made_up_wordnet, sense_recipe):
    return sense_recipe(
        'inventory = "csi"', 'file = "texts.csv", holdout = 0.2', "checkpoint_every = 5"
    )


@pytest.fixture(scope="module")
def folder(recipe, natcat):
    result = natcat("train", recipe, "-o", recipe.with_name("model"))
    assert result.exit_code == 0, result.output
    return recipe.with_name("model")


@pytest.fixture(scope="module")
def model(folder):
    return zoo.load(folder)


def test_it_learns_the_labels_as_the_table_spells_them(model, topical):
    texts, labels = zip(*topical(60, seed=1), strict=True)
    assert model.labels == ["Sci/Tech", "Sports", "big_business"]
    assert np.mean([p.label for p in model.classify(texts)] == np.array(labels)) > 0.9
    assert model.stored.manifest.scores["held out"] > 0.9


def test_a_texts_scores_do_not_depend_on_its_batch(model):
    together = model.score(AWKWARD)
    assert together == pytest.approx(np.concatenate(list(map(model.score, AWKWARD))), abs=1e-4)
    predictions = model.classify(AWKWARD)
    assert [p.label is None for p in predictions] == [True, True, False, False, False]
    assert [p.truncated for p in predictions] == [False] * 4 + [True]
    assert model.classify([]) == []


def test_it_shows_the_senses_that_it_attended_to(model, folder, natcat):
    found, bare = model.explain(["the bank and the oil", "won the"])
    expected = model.classify("the bank and the oil").scores
    assert found.prediction.scores == pytest.approx(expected, abs=1e-5)
    assert found.domain == "money"
    assert {each.sense.name for each in found.senses} == {"bank.n.02", "bank.n.03", "oil.n.02"}
    weights = [each.weight for each in found.senses]
    assert sum(weights) == pytest.approx(1) and weights == sorted(weights, reverse=True)
    assert (bare.domain, bare.senses) == (None, ())
    shown = natcat("senses", "the bank and the oil", "--model", folder).stdout
    assert f"Label: {found.prediction.label}" in shown and "oil 2 of money" in shown


def test_it_knows_its_training_texts_and_goes_on_from_them(model, recipe):
    labelled = read_labelled(read_recipe(recipe).data, 1)
    taught, held_out = ([text for text, _ in rows] for rows in labelled[1:])
    assert model.was_taught(taught).all() and not model.was_taught(held_out).any()
    later = model.adapt(held_out, targets=[label for _, label in labelled.held_out])
    assert later.was_taught(taught + held_out).all()
    assert [each.label for each in later.classify(held_out)] == [e.label for e in labelled.held_out]
    with pytest.raises(ValueError, match=r"only the labels that .* was trained with"):
        model.adapt(held_out, ["cooking"])


def test_a_saved_copy_keeps_its_options_and_its_mark(model, tmp_path, caplog):
    score = model.classify("the").score
    assert model.with_options(threshold=score - 1e-4).classify("the").label
    assert model.with_options(threshold=min(score + 1e-4, 1)).classify("the").label is None
    changed = model.with_options(multi_label=True, threshold=0.001)
    changed.save(tmp_path / "copy")
    copy = zoo.load(tmp_path / "copy")
    assert copy.classify(AWKWARD) == changed.classify(AWKWARD)
    assert copy.classify("the").scores == pytest.approx(model.classify("the").scores, abs=1e-5)
    assert copy.non_commercial and "Non-commercial use only" in caplog.text
    assert copy.stored.manifest.licence.startswith("Non-commercial use only")


def test_the_export_agrees_with_python_and_is_marked(model, topical, tmp_path):
    version = model.export(tmp_path / "serving")
    loaded = tf.saved_model.load(str(version))
    serve = loaded.signatures["serving_default"]
    texts = [*AWKWARD, *(text for text, _ in topical(20, seed=2))]
    outputs = {name: value.numpy() for name, value in serve(text=tf.constant(texts)).items()}
    for row, found in enumerate(model.explain(texts)):
        expected = found.prediction
        scores = [expected.scores.get(name, 0) for name in model.labels]
        assert outputs["scores"][row] == pytest.approx(scores, abs=1e-4)
        assert outputs["label"][row].decode() == (expected.label or "")
        assert outputs["domain"][row].decode() == (found.domain or "")
        assert outputs["truncated"][row] == expected.truncated
    assert model.engine.outputs(texts) == {"domain": [each.decode() for each in outputs["domain"]]}
    for odd in ([], [""], [b"oil \xff\xfe"]):
        assert len(serve(text=tf.constant(odd, tf.string))["label"]) == len(odd)
    assert "CC BY-NC-SA" in (version / "assets/NON_COMMERCIAL.txt").read_text()
    assert (version / "assets/WORDNET_LICENSE.txt").read_text() == "A made-up licence."


def test_the_commands_take_it(folder, natcat, tmp_path):
    table, figures = folder.with_name("texts.csv"), tmp_path / "figures.json"
    assert natcat("classify", table, "-m", folder, "-o", tmp_path / "out.csv").exit_code == 0
    assert (tmp_path / "out.csv").read_text().count("big_business,big_business") > 20
    result = natcat("evaluate", folder, "--file", table, "--json", figures)
    assert result.exit_code == 0 and "accuracy" in figures.read_text()


def test_a_stopped_run_ends_with_the_same_weights(recipe, folder, natcat, tmp_path, monkeypatch):
    step, done = loop.Trainer.step, []

    def stop_once(trainer, number):
        done.append(number)
        if len(done) == 8:
            raise KeyboardInterrupt
        return step(trainer, number)

    monkeypatch.setattr(loop.Trainer, "step", stop_once)
    assert [natcat("train", recipe, "-o", tmp_path / "m").exit_code for _ in "12"] == [1, 0]
    assert done[7:9] == [7, 5]
    for name in ("weights.safetensors", "head.safetensors"):
        assert (tmp_path / "m" / name).read_bytes() == (folder / name).read_bytes()


def test_a_manifest_may_name_no_other_file(folder, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "copy")
    manifest = json.loads((copy / "manifest.json").read_text())
    manifest["network"]["inventory"] = "../texts.csv"
    (copy / "manifest.json").write_text(json.dumps(manifest))
    with pytest.raises(ValueError, match="Expected the inventory csi, lexnames or a listed"):
        zoo.load(copy)


@pytest.mark.slow
@pytest.mark.parametrize("control", ["none", "first"])
def test_a_control_exports_too(made_up_wordnet, sense_recipe, natcat, tmp_path, control):
    recipe = sense_recipe(f'senses = "{control}", inventory = "csi"')
    assert natcat("train", recipe, "-o", tmp_path / "model").exit_code == 0
    model = zoo.load(tmp_path / "model").with_options(multi_label=True)
    version = model.export(tmp_path / "serving")
    loaded = tf.saved_model.load(str(version))
    scores = loaded.signatures["serving_default"](text=tf.constant(AWKWARD))["scores"].numpy()
    assert scores == pytest.approx(expit(model.score(AWKWARD)), abs=1e-4)
    assert not (model.non_commercial or (version / "assets/NON_COMMERCIAL.txt").exists())

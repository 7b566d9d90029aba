"""Recipes and data for supervised training."""

import subprocess
import sys
from pathlib import Path

import pytest
import tensorflow_datasets as tfds

from natcat_tf import zoo
from natcat_tf.training import table_recipe
from natcat_tf.training.labelled import read_labelled
from natcat_tf.training.recipe import Data, read_recipe


@pytest.mark.parametrize("name", ["20newsgroups", "r8", "r52", "agnews", "dbpedia"])
def test_the_papers_recipes_have_table_2s_settings(name):
    recipe = read_recipe(f"pwsd-paper-{name}")
    network, training = recipe.network, recipe.training
    settings = (training.learning_rate, training.batch_size, recipe.epochs, network.max_tokens)
    assert settings == ((1e-6, 4, 40, 512) if name == "20newsgroups" else (1e-5, 16, 10, 256))
    assert (training.warmup, training.lora_rank, network.max_senses) == (0.1, 0, 32)
    assert (network.inventory, network.nouns) == ("csi", "spacy")


def test_a_table_alone_makes_a_recipe_that_may_be_used_commercially(sense_recipe):
    recipe = table_recipe.table_recipe(sense_recipe().with_name("texts.csv"), None, None)
    assert (recipe.name, recipe.epochs, recipe.data[0].holdout) == ("texts", 14, 0)
    assert not recipe.network.non_commercial


def test_held_out_texts_are_never_trained_on(sense_recipe):
    data = Data(file=str(sense_recipe().with_name("texts.csv")), holdout=0.3, max_per_category=10)
    first, second = read_labelled([data], 1), read_labelled([data], 2)
    assert sorted(first.held_out) == sorted(second.held_out) and len(first.held_out) > 20
    assert len(first.train) == 30 and set(first.train).isdisjoint(first.held_out)


@pytest.mark.parametrize(
    ("rows", "problem"),
    [
        ("oil,a\nbank,A\n,b", "2 to 10,000 labels.*2 texts of 1"),
        ('oil,a\nbank,"[""a"", ""b""]"', r"one label for each text.*\['a', 'b'\] for 'bank'"),
    ],
)
def test_a_table_that_teaches_no_softmax_is_refused(tmp_path, rows, problem):
    (tmp_path / "a.csv").write_text(f"text,label\n{rows}\n")
    with pytest.raises(ValueError, match=problem):
        read_labelled([Data(file=str(tmp_path / "a.csv"))], 1)


def test_keys_that_would_do_nothing_are_refused(sense_recipe, natcat, tmp_path):
    recipe = sense_recipe(data='file = "texts.csv", max_tokens = 9', training="negatives = 3")
    result = natcat("train", recipe, "-o", tmp_path / "model")
    assert "Received: data.max_tokens, training.negatives." in result.output


def test_any_tfds_dataset_of_texts_and_classes_can_be_read(monkeypatch):
    monkeypatch.setattr(tfds.core.utils.gcs_utils, "_is_gcs_disabled", True)

    class MadeUpReviews(tfds.core.GeneratorBasedBuilder):
        VERSION = "1.0.0"

        def _info(self):
            stars = tfds.features.ClassLabel(names=["good", "bad"])
            features = tfds.features.FeaturesDict({"body": tfds.features.Text(), "stars": stars})
            return self.dataset_info_from_configs(features=features)

        def _split_generators(self, _):
            return {"train": self._generate_examples()}

        def _generate_examples(self):
            rows = [("café", 0), ("awful", 1), ("unlabelled", -1)]
            return ((text, {"body": text, "stars": stars}) for text, stars in rows)

    with pytest.raises(ValueError, match=r"among \['body', 'stars'\]"):
        read_labelled([Data(dataset="made_up_reviews")], 1)
    data = Data(dataset="made_up_reviews", text_column="body", category_column="stars")
    read = read_labelled([data], 1)
    assert (read.labels, sorted(read.train)) == (
        ["good", "bad"],
        [("awful", "bad"), ("café", "good")],
    )


def test_a_model_keeps_its_own_inventory_and_spacy_cannot_be_exported(
    tagger, mapping_file, sense_recipe, natcat, tmp_path
):
    recipe = sense_recipe(
        'nouns = "spacy", inventory = "mine.csv"', 'file = "texts.csv", texts = 8'
    )
    mapping_file.rename(recipe.with_name("mine.csv"))
    assert natcat("train", recipe, "-o", tmp_path / "model").exit_code == 0
    recipe.with_name("mine.csv").unlink()
    model = zoo.load(tmp_path / "model")
    found = model.explain("They serve on the tennis court with a referee.")
    assert found.domain == "sport" and "serve.v.15" in [each.sense.name for each in found.senses]
    assert (model.non_commercial, model.stored.manifest.licence) == (False, "MIT")
    with pytest.raises(ValueError, match="a graph cannot call spaCy"):
        model.export(tmp_path / "serving")


@pytest.mark.slow
def test_two_logical_devices_give_one_devices_weights(sense_recipe, natcat, tmp_path):
    recipe = sense_recipe('senses = "masked"', 'file = "texts.csv", texts = 16', "accumulation = 2")
    script = Path(__file__).parents[1] / "training/run_on_devices.py"
    command = [sys.executable, script, recipe, tmp_path / "two", "2"]
    assert b"MirroredStrategy" in subprocess.run(command, capture_output=True, check=True).stderr
    assert natcat("train", recipe, "-o", tmp_path / "one").exit_code == 0
    one, two = (zoo.load(tmp_path / name).score(["oil prices", "won"]) for name in ("one", "two"))
    assert abs(one).max() > 0.1 and two == pytest.approx(one, abs=0.01)

"""Epochs, starting from a trained model, GPT-2, and the keys of users' stopped runs."""

import numpy as np
import pytest
from msgspec.structs import replace
from tiny_gpt2 import write_gpt2

from natcat_tf import baselines, evaluation, zoo
from natcat_tf.models.language_model import LanguageModelConfig
from natcat_tf.training import devices
from natcat_tf.training.recipe import BackboneChoice, read_recipe
from natcat_tf.training.run import train
from natcat_tf.training.sampling import Sampler
from natcat_tf.training.sources import read_corpora
from natcat_tf.training.workspace import Workspace, checkpoint_key
from natcat_tf.zoo.handles import resolve

RELEASED_KEYS = {
    "paper-bert-all": "15718facde28640a7831e47afb51609eb6eeb97ec2c09a19aeeed0a7f60f2cdc",
    "e5-natcat/1": "fcc32b148c090a1d158fea1596a3ca6e0fc69b52dca2f953e4b93a2734b86344",
}


@pytest.mark.parametrize("name", RELEASED_KEYS)
def test_checkpoint_keys_are_those_of_the_first_release(name):
    recipe = read_recipe(name)
    inputs = ("float32", "backbone", None, ["corpus"])
    assert checkpoint_key(recipe, *inputs) == RELEASED_KEYS[name]
    folded = replace(recipe, data=tuple(replace(d, without_fold=(1, 2)) for d in recipe.data))
    assert checkpoint_key(folded, *inputs) != RELEASED_KEYS[name]


def test_each_epoch_has_every_text_in_a_new_order(write_recipe, tiny_model):
    recipe, network = read_recipe(write_recipe()), tiny_model("dual", "bert").engine.network
    corpora, _ = read_corpora(recipe, None)
    once, twice = (
        [row for _, rows in Sampler(corpora, network, recipe.training, epochs).plan for row in rows]
        for epochs in (1, 2)
    )
    assert twice[:96] == once != twice[96:]
    assert sorted(twice[96:]) == list(range(96))


@pytest.mark.parametrize("settings", [{"lora_rank": 3, "lora_layers": 1}, {"lora_rank": 0}])
def test_a_started_model_is_saved_as_it_was_trained(write_recipe, tiny_folder, tmp_path, settings):
    start = tiny_folder("one_pass", "bert")
    recipe = replace(read_recipe(write_recipe("one_pass", **settings)), start=str(start))
    space = Workspace(recipe, tmp_path / "model", devices.choose_strategy())
    network, ids = space.network(), (np.int32([[7, 9, 11]]), np.int32([[[20], [21]]]))
    before = network(*ids)
    np.testing.assert_allclose(resolve(start).network()(*ids), before, atol=1e-4)
    random = np.random.default_rng(0)
    for weight in network.trainable_weights:
        weight.assign_add(random.normal(0, 0.05, weight.shape))
    space.write(network, {})
    after = network(*ids)
    assert not np.allclose(before, after, atol=1e-3)
    np.testing.assert_allclose(resolve(tmp_path / "model").network()(*ids), after, atol=1e-4)


@pytest.mark.parametrize("start", [("dual", "bert"), ("one_pass", "roberta")])
def test_a_start_of_another_kind_is_refused(write_recipe, tiny_folder, tmp_path, start):
    recipe = replace(read_recipe(write_recipe("one_pass")), start=str(tiny_folder(*start)))
    with pytest.raises(ValueError, match="the recipe's backbone and network"):
        train(recipe, tmp_path / "model")


@pytest.mark.parametrize(
    ("form", "settings"),
    [
        ("about", {"lora_rank": 8, "dropout": 0.05, "accumulation": 2}),
        pytest.param("candidates", {"lora_rank": 0}, marks=pytest.mark.slow),
    ],
)
def test_gpt2_learns_through_the_same_loop(write_recipe, tmp_path, labelled, form, settings):
    recipe = replace(
        read_recipe(write_recipe(**settings)),
        backbone=BackboneChoice(source=str(write_gpt2(tmp_path / "gpt2"))),
        network=LanguageModelConfig(form),
        epochs=25 if form == "about" else 80,
    )
    train(recipe, tmp_path / "model")
    texts, answers = zip(*labelled(60, seed=1), strict=True)
    task = evaluation.Task.from_answers("topics", texts, sorted(set(answers)), answers)
    assert evaluation.evaluate(baselines.load(tmp_path / "model"), task).mean > 0.8
    with pytest.raises(ValueError, match="GPT-2 baseline"):
        zoo.load(tmp_path / "model")
    with pytest.raises(ValueError, match="another recipe"):
        train(replace(recipe, epochs=2), tmp_path / "model")

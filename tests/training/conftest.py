import csv
import random

import pytest

WORDS = {
    "sports": "team football match coach players won",
    "business": "oil prices markets bank loss refund",
    "science": "computer chip phone software technology faster",
    "film": "love film friend hated this my",
}
RECIPE = """
name = "mine"
backbone = {{ source = "{backbone}" }}
network = {network}
[[data]]
file = "texts.csv"
{data}
[training]
{training}
"""
NETWORKS = {
    "dual": '{ kind = "dual_encoder", scale = 10.0 }',
    "one_pass": '{ kind = "binary_scorer" }',
    "pair": '{ kind = "binary_scorer", layout = "pair" }',
}


@pytest.fixture(scope="session")
def labelled():
    """Gives (text, category) rows in which each category has words of its own."""

    def make(count, seed=0):
        rng = random.Random(seed)
        return [
            (" ".join(rng.choices(WORDS[name].split(), k=rng.randint(3, 9))), name)
            for name in rng.choices(list(WORDS), k=count)
        ]

    return make


@pytest.fixture
def write_recipe(tmp_path, tiny_backbone, labelled):
    """Gives the path of a recipe for a tiny network, beside its table of texts."""
    with (tmp_path / "texts.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("Text", "Category"), *labelled(96)])

    def write(kind="dual", family="bert", data="", **training):
        settings = {"batch_size": 8, "learning_rate": 0.01, "lora_rank": 4} | training
        path = tmp_path / "recipe.toml"
        path.write_text(
            RECIPE.format(
                backbone=tiny_backbone(family),
                network=NETWORKS[kind],
                data=data,
                training="\n".join(f"{key} = {value!r}" for key, value in settings.items()),
            )
        )
        return path

    return write

"""The shipped model, and the manual's examples, on the real WordNet."""

import random
import re
import shlex
from pathlib import Path

import numpy as np
import pytest

from natcat_tf import zoo

PAGE = Path(__file__).parents[2] / "docs/sense-classifier.md"


def blocks(kind):
    return re.findall(f"```{kind}\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL)


def test_the_manuals_python_and_real_news(wordnet, real_data, tmp_path, monkeypatch):
    import tfds_builders

    monkeypatch.chdir(tmp_path)
    names = {}
    exec(*blocks("python"), names)
    news, found = names["news"], names["found"]
    assert found.prediction.label == "sports" and found.senses
    assert not news.non_commercial
    assert sum(file.stat().st_size for file in news.stored.folder.iterdir()) < 8e6

    rows = random.Random(0).sample(list(tfds_builders.read("cateval/agnews", "test")), 50)
    best = news.score([row["text"] for row in rows]).argmax(axis=1)
    assert np.mean(best == [row["labels"][0] for row in rows]) >= 0.8


@pytest.mark.slow
def test_the_manuals_commands(
    made_up_wordnet, tiny_backbone, topical, natcat, tmp_path, monkeypatch
):
    from natcat_tf.training import table_recipe
    from natcat_tf.training.recipe import BackboneChoice

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(table_recipe, "BACKBONE", BackboneChoice(str(tiny_backbone("bert"))))
    Path("tickets.csv").write_text("\n".join(map(",".join, [("text", "label"), *topical(40)])))
    (recipe,) = blocks("toml")
    Path("a.toml").write_text(recipe.replace("intfloat/e5-small-v2", str(tiny_backbone("bert"))))
    for line in [*blocks("sh")[0].splitlines(), "natcat train a.toml -o a"]:
        result = natcat(*shlex.split(line, comments=True)[1:])
        assert result.exit_code == 0, f"{line}\n{result.output}"
    assert zoo.load("a").labels == zoo.load("tickets").labels

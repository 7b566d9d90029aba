"""Models that the first release saved, with the answers that it gave.

Never write format_1/ again: it stands for what users have stored. The weights are random.
`fixed-pair` is fully fine-tuned; the others have low-rank adapters. `dual` pins its backbone.
"""

import json
from pathlib import Path

import numpy as np
import pytest

from natcat_tf import zoo
from natcat_tf.storage.archives import files_under
from natcat_tf.zoo.handles import resolve

FOLDER = Path(__file__).with_name("format_1")
RECORDED = json.loads((FOLDER / "recorded.json").read_text())


@pytest.mark.parametrize("name", RECORDED["models"])
def test_it_opens_and_gives_the_recorded_answers(server, name):
    backbone = resolve(FOLDER / "fixed-dual.tar.gz").backbone_folder()
    server.publish("tests/backbone", files_under(backbone), "1" * 40)
    texts, expected = RECORDED["texts"], RECORDED["models"][name]

    model = zoo.load(FOLDER / f"{name}.tar.gz")
    fixed = model if name.startswith("fixed") else model.with_labels(RECORDED["labels"])
    predictions = fixed.classify(texts)

    assert fixed.labels == list(RECORDED["labels"])
    np.testing.assert_allclose(fixed.score(texts), expected["logits"], atol=1e-3, rtol=0)
    assert [list(each.labels) for each in predictions] == expected["passing"]
    assert [each.score for each in predictions] == pytest.approx(expected["best_scores"], abs=1e-3)
    if name == "dual":
        assert sorted(model.tag(texts[0])) == RECORDED["categories"]

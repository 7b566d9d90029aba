import json
import shutil

import keras_hub
import numpy as np
import pytest
from scipy.special import log_softmax
from tiny_gpt2 import write_gpt2

from natcat_tf import baselines

TEXTS = ["the team won the football match and the coach praised the players", "oil", "", "a café"]
LABELS = ["sports", "world news", "business"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_gpt2(tmp_path_factory.mktemp("backbones") / "gpt2")


@pytest.fixture(scope="module")
def reference(folder):
    """KerasHub's own log probability for each token after the first."""
    backbone = keras_hub.models.Backbone.from_preset(str(folder))

    def read(ids):
        states = backbone({"token_ids": np.array([ids]), "padding_mask": np.ones((1, len(ids)))})
        logits = backbone.token_embedding(states, reverse=True).numpy()[0]
        return log_softmax(logits, axis=1)[np.arange(len(ids) - 1), ids[1:]]

    return read


def test_about_is_the_statements_mean_log_probability(folder, reference):
    model = baselines.load(f"gpt2:{folder}")
    statements = [f"The document is about {label}: {text}" for text in TEXTS for label in LABELS]
    expected = [reference(ids).mean() for ids in model.prompts.tokenizer(statements)]
    np.testing.assert_allclose(model.score(TEXTS, LABELS).ravel(), expected, atol=1e-4)
    assert model.score([], LABELS).shape == (0, 3)
    long = "oil prices " * 200
    np.testing.assert_allclose(*model.score([long, long + "fall"], LABELS), atol=1e-5)


def test_answers_read_together_score_as_they_do_alone(folder, reference):
    model = baselines.load(f"gpt2-candidates:{folder}")
    scores = model.score(TEXTS, LABELS)
    for text, row in zip(TEXTS, scores, strict=True):
        prompt, answers = model.prompts.candidates(model.prompts.text_ids(text), LABELS)
        expected = [reference(prompt + answer)[-len(answer) :].sum() for answer in answers]
        np.testing.assert_allclose(row, expected, atol=1e-3)
    np.testing.assert_allclose(model.score(TEXTS, LABELS[::-1])[:, ::-1], scores, atol=1e-3)
    with pytest.raises(ValueError, match="400 tokens"):
        model.score(TEXTS, [f"label {number}" for number in range(200)])


@pytest.mark.parametrize(
    "change", [{"model_type": "bert"}, {"registered_name": "Thing"}, {"vocab_size": 10**9}]
)
def test_other_files_are_refused(folder, tmp_path, change):
    config = shutil.copytree(folder, tmp_path / "other") / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | change))
    with pytest.raises(ValueError, match="standard Hugging Face GPT-2"):
        baselines.load(f"gpt2:{config.parent}")


@pytest.mark.slow
def test_gpt2_small_knows_a_topic():
    scores = baselines.load("gpt2").score(
        ["The Lakers beat the Celtics in overtime.", "Shares fell as the bank reported a loss."],
        ["basketball", "finance"],
    )
    assert scores.argmax(axis=1).tolist() == [0, 1]

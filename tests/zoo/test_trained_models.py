"""The shipped models themselves. The first run downloads their backbones."""

import functools
import json
import random
from pathlib import Path

import numpy as np
import pytest

from natcat_tf import zoo

NEWS = ["world", "sports", "business", "science technology"]
RECORDED = json.loads(Path(__file__).with_name("format_2").joinpath("zoo.json").read_bytes())
load = functools.lru_cache(maxsize=1)(zoo.load)


@pytest.fixture(
    scope="module", params=["e5-natcat/1", "mini-natcat/1", "roberta-natcat/1", "bert-natcat/1"]
)
def model(request):
    yield load(request.param)
    load.cache_clear()


def assert_as_in_0_2_0(handle, model):
    fixed = model if hasattr(model, "labels") else model.with_labels(RECORDED["labels"])
    found = [each.scores for each in fixed.classify(RECORDED["texts"])]
    assert found == [pytest.approx(scores, abs=1e-4) for scores in RECORDED["scores"][handle]]


def test_its_scores_are_those_of_0_2_0(model):
    manifest = model.stored.manifest
    handle = f"{manifest.name}/{manifest.version}"
    exact = model if manifest.precision == "float32" else zoo.load(handle, precision="float32")
    assert_as_in_0_2_0(handle, exact)


def test_so_are_the_sense_classifiers(real_data, monkeypatch):
    monkeypatch.setenv("NATCAT_DATA", str(real_data))  # For WordNet.
    assert_as_in_0_2_0("pwsd-agnews/1", zoo.load("pwsd-agnews/1"))


def test_plain_cases_get_the_plain_answer(model):
    cases = {
        "Arsenal win the cup with a goal in extra time": "sports",
        "Shares slide as the bank reports a quarterly loss": "business",
        "Whisk the eggs, add flour and bake for an hour": "cooking",
    }
    assert [p.label for p in model.classify(cases.keys(), cases.values())] == list(cases.values())
    reviews = ["I loved it, a wonderful purchase!", "Awful. It broke in a day and I hate it."]
    tones = ["praise", "complaint"]
    assert [p.label for p in model.classify(reviews, tones)] == tones


def test_version_2_knows_what_a_text_is_and_wants():
    model = load("e5-natcat/2")
    cases = [
        ("My grandmother died last week and I feel awful", ["not toxic", "toxic"]),
        ("Getting a 500 on the login page", ["bug", "feature request"]),
        ("The shop opens at nine.", ["neutral", "positive", "negative"]),
    ]
    assert [model.classify(*case).label for case in cases] == [right for _, (right, *_) in cases]
    assert model.classify("Where is my order?", ["mentions a refund"]).label is None

    def passing(text, *labels):
        return set(model.classify(text, labels, multi_label=True).labels)

    assert passing("The app crashes at start", "billing", "bug") == {"bug"}
    staff = "My boss never listens to us. The toilets are dirty and the air conditioning is broken."
    assert passing(staff, "management", "facilities", "pay") == {"management", "facilities"}
    filler = "We moved house in May. The garden is lovely. My sister plays the violin. " * 2
    hidden = f"{filler}I was charged twice and I want a refund. {filler}"
    assert passing(hidden, "refund request") and not passing(2 * filler, "refund request")


def test_a_threshold_tells_a_fit_from_none(model):
    texts = ["Arsenal win the cup with a goal in extra time", "Preheat the oven and grease a tin"]
    predictions = model.classify(texts, ["sports", "business"], threshold=0.3)
    assert [p.label for p in predictions] == ["sports", None]


def test_a_logit_is_the_same_alone_and_among_500_labels_in_a_batch(model):
    text, others = "Oil tops $50 a barrel", [f"topic {number}" for number in range(500)]
    alone = model.score(text, ["business"])[0, 0]
    model.engine.forget()
    among = model.score(["A longer text, so that the other is padded", text], [*others, "business"])
    assert among[1, -1] == pytest.approx(alone, abs=1e-3)


def accuracy_on_news(model, real_data, count):
    import tfds_builders

    rows = list(tfds_builders.read("cateval/agnews", "test", real_data))
    rows = random.Random(0).sample(rows, count)
    predictions = model.classify([row["text"] for row in rows], NEWS)
    return np.mean(
        [p.label == NEWS[r["labels"][0]] for p, r in zip(predictions, rows, strict=True)]
    )


def test_real_news_is_sorted_well(model, real_data):
    # Three texts under what each got.
    floors = {"e5-natcat": 0.745, "mini-natcat": 0.73, "roberta-natcat": 0.71, "bert-natcat": 0.725}
    assert accuracy_on_news(model, real_data, 150) >= floors[model.stored.manifest.name]


@pytest.mark.slow
def test_roberta_beats_the_papers_reddit_model_on_1000_news_rows(real_data):
    accuracy = accuracy_on_news(load("roberta-natcat/1"), real_data, 1000)
    print(f"{accuracy:.1%}")
    assert accuracy >= 0.62

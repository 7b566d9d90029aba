import csv
import dataclasses
import functools
import json
import runpy
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import tiny_models

from natcat_tf.models.decision import Head

CLIENT = Path(__file__).with_name("session_client.py")
LABELS = {"sports": "sports", "money": "OilPrices", "films, old": "film", "bug": "card_arrival"}


@pytest.fixture(scope="session")
def awkward_texts():
    return [
        "",
        " \r\n\t\u200b",
        "Café CAFÉ cafe\u0301 İstanbul straße ΟΔΟΣ Σ",
        "日本語のテキスト 한국어 😀👩‍👩‍👧",
        "[SEP] <s> </s><mask> [UNK] ##ing",
        "nul\x00 bell\x07 soft\xadhyphen \ufeffoil\u2028prices\u3000rise",
        b"oil \xff\xfe prices \xe2\x82 rise \xed\xa0\x80",
        "x" * 3_000,
        "the team won the football match " * 50,
        "oil prices" + " " * 500_000 + "unread",
    ]


@pytest.fixture(scope="session")
def news_texts(real_data):
    with (real_data / "cateval/agnews/test.csv").open(encoding="utf-8", newline="") as file:
        return [f"{title}. {body}" for _, title, body in csv.reader(file)]


def with_another_head(fixed):
    """What adapting does to a classifier. Half the corpus then passes a threshold of 0.5."""
    random = np.random.default_rng(0)
    weights = random.normal(0, 4, fixed.head.weights.shape).astype("float32")
    unbiased = dataclasses.replace(fixed, head=Head(weights, 0 * fixed.head.bias))
    best = np.median(unbiased.score(tiny_models.CORPUS[:6]).max(axis=1))
    return dataclasses.replace(fixed, head=Head(weights, unbiased.head.bias - best))


def with_a_middling_min_score(fixed):
    scores = [prediction.score for prediction in fixed.classify(tiny_models.CORPUS[:6])]
    return fixed.with_options(min_score=np.median(scores))


@pytest.fixture(scope="session")
def exported(tmp_path_factory, tiny_model):
    """Gives a tiny `model`, the `version` folder of its export, and `predict` to run that."""
    models = {
        "open-dual": lambda: tiny_model("dual", "bert"),
        "open-one-pass": lambda: tiny_model("one_pass", "roberta"),
        "fixed-pair": lambda: with_a_middling_min_score(
            tiny_model("pair", "bert").with_labels(LABELS, multi_label=True)
        ),
        "fixed-questions": lambda: tiny_model("dual", "bert").with_questions(
            {"which team?": {"play": ["sports", "film"], "bug": "bug"}, "oil": "oil prices"},
            min_score=0.4,
        ),
        "fixed-adapted": lambda: with_another_head(
            tiny_model("dual", "roberta").with_labels(LABELS, threshold=0.5)
        ),
    }

    @functools.cache
    def export(name):
        model = models[name]()
        version = model.export(tmp_path_factory.mktemp("exports") / name)
        predict = runpy.run_path(str(CLIENT))["load"](version)
        return SimpleNamespace(model=model, version=version, predict=predict)

    return export


@pytest.fixture(scope="session")
def assert_matches():
    """Checks an export's outputs against the Python classifier with the same labels.

    Gives the largest difference between their scores.
    """

    def check(outputs, fixed, texts, tolerance=1e-4):
        texts = [t.decode(errors="replace") if isinstance(t, bytes) else t for t in texts]
        assert {len(column) for column in outputs.values()} == {len(texts)}
        largest = 0.0
        for row, expected in enumerate(fixed.classify(texts)):
            scores = outputs["scores"][row]
            found = np.array(json.loads(scores) if isinstance(scores, bytes) else scores)
            wanted = [expected.scores.get(name, 0) for name in fixed.labels]
            assert found == pytest.approx(wanted, abs=tolerance), f"{texts[row]!r:.80}"
            largest = max(largest, np.abs(found - wanted).max())
            assert outputs["label"][row].decode() == (expected.label or "")
            assert outputs["score"][row] == pytest.approx(expected.score or 0, abs=tolerance)
            assert outputs["truncated"][row] == expected.truncated
            if "passes" in outputs:
                assert set(np.array(fixed.labels)[outputs["passes"][row]]) == set(expected.labels)
        return largest

    return check

"""A lone label, junk and `explain`, wherever a classifier runs."""

import copy
import csv
import io
import runpy
from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf
from click.testing import CliRunner

from natcat_tf import zoo
from natcat_tf.cli.main import main
from natcat_tf.models.decision import BLANK_LOGIT, decide

LABELS = ["sports", "business", "film"]
SENTENCES = ["The team won the match.", "Oil prices rise again!", "=I love this film, you know."]
JUNK = ["-", "....", "N/A", "12.50", "https://example.com/oil", "Мой заказ не пришёл"]
serve = runpy.run_path(str(Path(__file__).parents[1] / "export/session_client.py"))["load"]


def test_a_lone_label_needs_a_half_unless_the_user_says_otherwise():
    logits = np.array([[-0.1, BLANK_LOGIT], [0.1, BLANK_LOGIT], [-3, -4]], np.float32)

    def passes(threshold=None, **options):
        decision = decide(
            logits, temperature=0.5, multi_label=False, threshold=threshold, **options
        )
        return decision.passes[:, 0].tolist()

    assert passes() == [False, True, True]
    assert passes(min_score=0) == passes(threshold=0) == [True] * 3
    assert passes(min_score=0.6) == [False, False, True]


def test_junk_and_a_lone_label_are_answered_alike_everywhere(tiny_model, tmp_path):
    model = tiny_model("dual", "bert")
    middle = np.sort(model.score(SENTENCES, ["film"])[:, 0])[:2].mean()
    stored = model.stored.with_fields(
        calibration=copy.replace(model.calibration, bias=model.calibration.bias - float(middle))
    )
    model, texts = type(model)(stored, model.engine), SENTENCES + JUNK
    lone = model.with_labels(["film"])
    answers = lone.classify(texts)
    assert [each.label for each in answers[:3]].count("film") == 2
    assert all((each.label == "film") == (each.score >= 0.5) for each in answers[:3])
    assert {(each.label, each.score, each.labels) for each in answers[3:]} == {(None, None, ())}

    served = serve(model.export(tmp_path / "any"))(text=texts, labels=["film"] * len(texts))
    assert [label.decode() or None for label in served["label"]] == [a.label for a in answers]
    np.testing.assert_allclose(lone.to_keras()(tf.constant(texts)), lone.score(texts), atol=1e-3)


def test_junk_has_no_tags_and_no_label_from_an_ensemble_but_has_a_vector(tiny_model, tiny_folder):
    model = tiny_model("dual", "bert")
    assert model.tag(JUNK) == [{}] * len(JUNK)
    np.testing.assert_allclose(np.linalg.norm(model.embed(JUNK), axis=1), 1, atol=1e-5)
    both = zoo.load([tiny_folder("dual", "bert"), tiny_folder("one_pass", "roberta")])
    assert not any(each.labels for each in both.classify(JUNK, LABELS, multi_label=True))


@pytest.mark.parametrize("kind", [("dual", "bert"), ("one_pass", "roberta")])
def test_explain_ranks_the_passages_by_their_own_scores(tiny_model, kind):
    model, text = tiny_model(*kind), " \r\n" + "\n\n".join([*SENTENCES, "1234567890 ..."])
    found, blank, junk = model.explain([text, None, "N/A"], LABELS)
    assert found.prediction.scores == pytest.approx(model.classify(text, LABELS).scores, 1e-3)
    assert sorted(each.text for each in found.passages) == sorted(SENTENCES)
    for passage in found.passages:
        assert text[passage.start : passage.end] == passage.text
        assert passage.scores == pytest.approx(model.classify(passage.text, LABELS).scores, 1e-3)
    assert blank.passages == junk.passages == ()
    for label in LABELS:
        scores = [each.scores[label] for each in model.explain(text, [label]).passages]
        assert scores == sorted(scores, reverse=True)


def test_explain_leaves_out_what_the_model_never_read(tiny_model):
    text = "The team won the football match. " * 1500 + "I love this film."
    found = tiny_model("dual", "bert").explain(text, LABELS)
    assert found.prediction.truncated
    assert 500 < len(found.passages) < 1500
    assert {each.text for each in found.passages} == {"The team won the football match."}


def test_the_command_adds_the_first_passage_and_counts_junk(tiny_model, tiny_model_dir):
    texts = [" ".join(SENTENCES), SENTENCES[2], "", *JUNK]
    options = [f"--text={text}" for text in texts] + [f"--label={label}" for label in LABELS]
    done = CliRunner().invoke(main, ["classify", "-m", str(tiny_model_dir), "--explain", *options])
    rows = list(csv.DictReader(io.StringIO(done.stdout), delimiter="\t"))
    first = tiny_model("dual", "bert").explain(texts[0], LABELS).passages[0].text
    assert rows[0]["predicted_passage"].lstrip("'") == first
    assert rows[1]["predicted_passage"] == f"'{SENTENCES[2]}"
    assert {(row["predicted_label"], row["predicted_passage"]) for row in rows[2:]} == {("", "")}
    assert "1  (no text)" in done.stderr and "6  (no words that the model can read)" in done.stderr

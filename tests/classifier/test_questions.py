"""Several questions for each text: in Python, saved, exported and as a command."""

import json
import pickle
from pathlib import Path

import numpy as np
import pytest
import tiny_models
from click.testing import CliRunner

from natcat_tf import zoo
from natcat_tf.cli.main import main
from natcat_tf.models.dual_encoder import DualEncoderEngine
from natcat_tf.storage.questions import QUESTIONS as LISTING
from natcat_tf.tables.question_file import read_question_file

TEXTS = [*tiny_models.CORPUS, ""]
QUESTIONS = {
    "team": {"money": ["oil", "bank"], "sports": "football"},
    "What mood?": ["film", "war"],
    "urgent": "prices rise",
}


@pytest.fixture
def model(tiny_model):
    return tiny_model("dual", "bert")


@pytest.fixture
def taught(model):
    return model.adapt(TEXTS[:2], ["oil", "team"], targets=["team", "oil"], multi_label=True)


@pytest.mark.parametrize("kind", ["dual", "one_pass"])
def test_each_answer_is_that_of_its_question_alone(tiny_model, kind):
    model = tiny_model(kind, "bert")
    answers = model.ask(iter(TEXTS), QUESTIONS, min_score=0.4)
    for name, labels in (QUESTIONS | {"urgent": ["prices rise"]}).items():
        assert [each[name] for each in answers] == model.classify(TEXTS, labels, min_score=0.4)
    assert list(model.ask(TEXTS[0], QUESTIONS)) == list(QUESTIONS)
    assert model.ask([], QUESTIONS) == []


def test_a_dual_encoder_reads_each_text_once(model, taught, monkeypatch):
    read, features = [], DualEncoderEngine.features
    monkeypatch.setattr(
        DualEncoderEngine,
        "features",
        lambda self, texts, bar=None: read.extend(texts) or features(self, texts, bar),
    )
    model.ask(TEXTS, QUESTIONS | {"taught": taught})
    assert read == TEXTS


def test_questions_are_saved_and_pickled_as_one_model(model, taught, tmp_path):
    asking = model.with_questions({"taught": taught} | QUESTIONS, min_score=0.5)
    expected = asking.ask(TEXTS)
    assert [each["taught"] for each in expected] == taught.classify(TEXTS)
    for _ in range(2):
        asking.save(tmp_path / "triage")
        asking = zoo.load(tmp_path / "triage")
    assert asking.ask(TEXTS) == pickle.loads(pickle.dumps(asking)).ask(TEXTS) == expected
    assert len(list((tmp_path / "triage").rglob("weights.safetensors"))) == 1
    assert [q.was_taught(TEXTS).sum() for q in asking.questions.values()] == [2, 0, 0, 0]

    asking.questions["team"].save(tmp_path / "team")
    assert zoo.load(tmp_path / "team").classify(TEXTS) == [each["team"] for each in expected]
    with pytest.raises(ValueError, match="is damaged"):
        type(asking).restore(asking.to_stored().with_files({LISTING: b"{}"}))


@pytest.mark.parametrize(
    ("questions", "message"),
    [
        (["oil", "bank"], "as a mapping"),
        ({}, "1 to 200"),
        ({" ": "oil"}, "name each"),
        ({"team": ["oil", "oil"]}, "In the question 'team'.*repeated"),
        ({"team": None}, "In the question 'team'"),
    ],
)
def test_bad_questions_are_refused(model, questions, message):
    with pytest.raises((TypeError, ValueError), match=message):
        model.ask("oil", questions)


def test_a_classifier_on_another_network_is_refused(tiny_model, taught):
    with pytest.raises(ValueError, match="same network"):
        tiny_model("one_pass", "bert").with_questions({"taught": taught})


@pytest.mark.parametrize("kind", ["dual", pytest.param("one_pass", marks=pytest.mark.slow)])
def test_one_export_answers_every_question(tiny_model, kind, tmp_path):
    import tensorflow as tf

    asking = tiny_model(kind, "bert").with_questions(QUESTIONS)
    signatures = tf.saved_model.load(asking.export(tmp_path / "triage")).signatures
    found = {
        name: each.numpy()
        for signature in signatures.values()
        for name, each in signature(text=tf.constant(TEXTS)).items()
    }
    for name, prefix in zip(QUESTIONS, ["team", "What_mood", "urgent"], strict=True):
        expected, labels = asking.questions[name].classify(TEXTS), asking.questions[name].labels
        assert [each.decode() for each in found[f"{prefix}_labels"][0]] == labels
        assert [x.decode() or None for x in found[f"{prefix}_label"]] == [p.label for p in expected]
        scores = np.array([[each.scores.get(label, 0) for label in labels] for each in expected])
        assert found[f"{prefix}_scores"] == pytest.approx(scores, abs=1e-4)
    with pytest.raises(ValueError, match="names differ"):
        tiny_model(kind, "bert").with_questions({"a b": "oil", "a-b": "oil"}).export(tmp_path / "x")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("q.txt", "team\n  oil\n  bank\n\nurgent: prices rise, again\n"),
        ("q.txt", "\ufeffteam: [oil, 'bank']\r\nurgent: prices rise, again"),
        ("q.yaml", "team:\n  - oil\n  - bank\nurgent: prices rise, again\n"),
        ("q.yaml", "team:\n- oil\n- bank\nurgent: prices rise, again\n"),
        ("q.json", '{"team": ["oil", "bank"], "urgent": "prices rise, again"}'),
    ],
)
def test_a_questions_file_may_be_written_in_several_ways(tmp_path, name, content):
    (tmp_path / name).write_text(content, encoding="utf-8", newline="")
    questions = read_question_file(tmp_path / name)
    assert list(questions) == ["team", "urgent"]
    assert (list(questions["team"]), questions["urgent"]) == (["oil", "bank"], "prices rise, again")


def test_the_command_gives_columns_for_each_question(model, tiny_model_dir, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("q.json").write_text(json.dumps(QUESTIONS))
    Path("in.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in TEXTS))
    model.with_questions(QUESTIONS).save("triage")

    def natcat(line):
        return CliRunner().invoke(main, line.split(), catch_exceptions=False)

    given = natcat(f"classify in.jsonl --questions q.json -m {tiny_model_dir}")
    assert given.stdout == natcat("classify in.jsonl -m triage").stdout
    assert f"urgent, {len(TEXTS)} rows:" in given.stderr
    rows = map(json.loads, given.stdout.splitlines())
    for row, answers in zip(rows, model.ask(TEXTS, QUESTIONS), strict=True):
        assert row["predicted_team_path"] == list(answers["team"].path)
        assert row["predicted_truncated"] is False
        for name, answer in answers.items():
            assert row[f"predicted_{name}_label"] == answer.label
            assert row[f"predicted_{name}_score"] == pytest.approx(answer.score, abs=1e-3)
    for line, message in {
        "classify oil --questions q.json -l oil": "give no others",
        "classify oil -m triage -l oil": "has its own",
        "review in.jsonl -m triage": "Expected one classifier",
        "tag oil -m triage": "Expected one classifier",
    }.items():
        assert message in natcat(line).stderr

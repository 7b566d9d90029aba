"""`adapt(..., teacher=)` and `natcat adapt --teacher`."""

import numpy as np
import pytest
import tiny_models
from click.testing import CliRunner

from natcat_tf import zoo
from natcat_tf.cli.main import main
from natcat_tf.storage import catalogue

LABELS = ["sports", "business", "film"]
TEXTS = [f"{line} {number}" for number in range(14) for line in tiny_models.CORPUS[:5]]


@pytest.fixture
def fast(tiny_model):
    return tiny_model("dual", "bert")


@pytest.fixture
def folder(tiny_folder):
    return tiny_folder("one_pass", "roberta")


def distance(one, other):
    shares = (
        [[p.scores[name] for name in LABELS] for p in each.classify(TEXTS)] for each in (one, other)
    )
    return np.abs(np.subtract(*shares)).mean()


@pytest.mark.parametrize("multi_label", [False, True])
def test_it_comes_to_score_as_the_teacher_does(fast, tiny_model, multi_label):
    teacher = tiny_model("one_pass", "roberta")
    taught = fast.adapt([*TEXTS, "", TEXTS[0]], LABELS, teacher=teacher, multi_label=multi_label)
    alone, wanted = (each.with_labels(LABELS, multi_label=multi_label) for each in (fast, teacher))
    assert distance(taught, wanted) < distance(alone, wanted) / 2
    assert taught.stored.fingerprint == fast.stored.fingerprint
    assert not taught.was_taught(TEXTS).any()


def test_what_it_learnt_outlasts_a_save_and_further_texts(fast, folder, tmp_path):
    (taught := fast.adapt(TEXTS, LABELS, teacher=folder)).save(tmp_path / "taught")
    more = zoo.load(tmp_path / "taught").adapt([f"{t} {n}" for t in TEXTS for n in "abc"])
    assert distance(more, taught) < 1e-5


def test_answers_given_with_it_are_taught_on_top(fast, folder):
    answers = ["film" if "oil" in text else None for text in TEXTS]
    taught = fast.adapt(TEXTS, LABELS, targets=answers, teacher=folder)
    in_turn = fast.adapt(TEXTS, LABELS, teacher=folder).adapt(TEXTS, targets=answers)
    assert distance(taught, in_turn) < 1e-3
    assert taught.was_taught(TEXTS).sum() == 14


def test_a_name_in_the_zoo_is_a_teacher(fast, folder, tmp_path, monkeypatch):
    zoo.load(folder).save(tmp_path / "careful/1")
    monkeypatch.setattr(catalogue, "ROOT", tmp_path)
    by_name, by_path = (fast.adapt(TEXTS, LABELS, teacher=each) for each in ("careful", folder))
    assert distance(by_name, by_path) < 1e-5
    with pytest.raises(ValueError, match="Did you mean careful"):
        fast.adapt(TEXTS, LABELS, teacher="carefull")


def test_mistakes_name_their_cause(fast, tmp_path):
    with pytest.raises(ValueError, match="a teacher that knows the labels"):
        fast.adapt(TEXTS, LABELS, teacher=fast.with_labels(LABELS[:2]))
    with pytest.raises(TypeError, match="Expected the teacher to be"):
        fast.adapt(TEXTS, LABELS, teacher=True)
    with pytest.raises(ValueError, match=r"teacher=zoo\.load"):
        fast.adapt(TEXTS, LABELS, teacher=tmp_path)
    with pytest.raises(ValueError, match="none that is not blank"):
        fast.adapt([""], LABELS, teacher=fast)


def test_the_command_estimates_the_time_and_saves_the_same(fast, folder, tiny_model_dir, tmp_path):
    (texts := tmp_path / "texts.txt").write_text("\n".join(TEXTS))
    words = ["adapt", texts, "-m", tiny_model_dir, "--teacher", folder, "-o", tmp_path / "out"]
    words = [*map(str, words), *(f"--label={label}" for label in LABELS)]
    assert "takes no --teacher" in CliRunner().invoke(main, [*words, "--accuracy=0.9"]).output
    result = CliRunner().invoke(main, words)
    assert result.exit_code == 0, result.output
    assert "has answered 32 of 70 texts. Time left: about" in result.stderr
    assert "The teacher answered 70 of them." in result.stdout
    assert distance(zoo.load(tmp_path / "out"), fast.adapt(TEXTS, LABELS, teacher=folder)) < 1e-4

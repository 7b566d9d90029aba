import numpy as np
import pytest
from click.testing import CliRunner
from scipy.special import expit

from natcat_tf import evaluation, zoo
from natcat_tf.cli.main import main
from natcat_tf.ensemble import Ensemble

TEXTS = ["oil prices rise", "the team won", "a new phone", "the bank reports a loss"]
LABELS = ["sports", "business", "science"]
ANSWERS = ["business", "sports", "science", "business"]


class Constant:
    def __init__(self, *logits, fingerprint=None):
        self.logits, self.fingerprint, self.calls = logits, fingerprint, 0

    def score(self, texts, labels):
        self.calls += 1
        return [[self.logits[LABELS.index(name)] for name in labels]] * len(texts)


@pytest.fixture(scope="module")
def models(tiny_model):
    return [tiny_model("dual", "bert"), tiny_model("one_pass", "bert")]


def test_a_probability_is_the_mean_of_the_models(models):
    members = [*models, Constant(3, 0, -1)]
    mean = np.mean([expit(model.score(TEXTS, LABELS)) for model in members], axis=0)
    ensemble = Ensemble(members)
    np.testing.assert_allclose(expit(ensemble.score(TEXTS, LABELS)), mean, atol=1e-5)
    for answer, row in zip(ensemble.classify(TEXTS, LABELS, multi_label=True), mean, strict=True):
        assert answer.scores == pytest.approx(dict(zip(LABELS, row, strict=True)), abs=1e-5)


def test_copies_of_one_model_answer_as_it_does(models):
    texts = [*TEXTS, "", None, "oil " * 9000]
    alone, twice = (m.classify(texts, LABELS) for m in (models[0], Ensemble([models[0]] * 2)))
    for one, other in zip(alone, twice, strict=True):
        assert (one.label, one.truncated) == (other.label, other.truncated)
        assert dict(one.scores) == pytest.approx(dict(other.scores), abs=1e-5)
    assert list(Ensemble([models[0]] * 2).tag(TEXTS[0], top_k=3))


def test_sure_answers_keep_their_order():
    scores = Ensemble([Constant(60, 70, -900), Constant(50, 55, -800)]).score("text", LABELS)
    np.testing.assert_allclose(scores, [[50.693, 55.693, -800.693]], atol=1e-2)


def test_evaluating_reuses_the_members_cached_scores():
    members = [Constant(1, 0, 0, fingerprint="first"), Constant(0, 3, 0, fingerprint="second")]
    task = evaluation.Task.from_answers("news", TEXTS, LABELS, ANSWERS)
    for member in members:
        evaluation.evaluate(member, task)
    assert evaluation.evaluate(Ensemble(members), task).mean == 0.5
    assert [member.calls for member in members] == [1, 1]
    assert Ensemble([Constant(1)]).fingerprint != Ensemble([Constant(2)]).fingerprint


def test_it_adapts_saves_and_serves_the_command_line(models, tmp_path):
    ensemble = zoo.load([model.stored.folder for model in models])
    adapted = ensemble.adapt(TEXTS * 4, LABELS, targets=ANSWERS * 4, threshold=0.0)
    assert not np.allclose(adapted.score(TEXTS), ensemble.score(TEXTS, LABELS))
    ensemble.save(tmp_path / "open")
    adapted.save(tmp_path / "fixed")
    assert zoo.load(tmp_path / "open").fingerprint == ensemble.fingerprint
    assert zoo.load(tmp_path / "fixed").fingerprint == adapted.fingerprint
    (tmp_path / "texts.txt").write_text("\n".join(TEXTS))
    arguments = ["classify", str(tmp_path / "texts.txt"), "--model", str(tmp_path / "fixed")]
    result = CliRunner().invoke(main, arguments)
    assert result.exit_code == 0, result.output
    for line, answer in zip(result.stdout.splitlines()[-4:], adapted.classify(TEXTS), strict=True):
        assert answer.label in line
    ensemble.save(tmp_path / "fixed")
    assert zoo.load(tmp_path / "fixed").fingerprint == ensemble.fingerprint
    (tmp_path / "fixed/2/notes.txt").touch()
    with pytest.raises(FileExistsError, match=r"holds 2/notes\.txt"):
        adapted.save(tmp_path / "fixed")


def test_a_member_with_its_own_labels_fixes_the_ensembles(models, tmp_path):
    models[0].with_labels(LABELS[::-1]).save(tmp_path / "fixed")
    ensemble = zoo.load([models[1].stored.folder, tmp_path / "fixed"])
    assert ensemble.labels == LABELS[::-1]
    expected = Ensemble(models).score(TEXTS, LABELS[::-1])
    np.testing.assert_allclose(ensemble.score(TEXTS), expected, atol=1e-5)
    with pytest.raises(ValueError, match="classifier's labels"):
        Ensemble([models[0].with_labels(LABELS)]).with_labels(["oil", "film", "bank"])


def test_what_it_cannot_do_is_refused(tmp_path):
    for members in ([], ["e5-natcat"]):
        with pytest.raises(TypeError, match="method `score`"):
            Ensemble(members)
    ensemble = Ensemble([Constant(1, 2, 3)])
    with pytest.raises(TypeError, match="can be saved"):
        ensemble.save(tmp_path / "model")
    with pytest.raises(ValueError, match="cannot call Python"):
        ensemble.with_labels(LABELS).export(tmp_path / "model")
    assert not list(tmp_path.iterdir())

import json

import numpy as np
import pytest

from natcat_tf import evaluation
from natcat_tf.evaluation import Suite, Task, evaluate


def pets(name="pets", rows=4, labels=("cat", "dog"), **options):
    """Word overlap gets three in four right."""
    texts = [f"{['cat', 'dog', 'cat', 'purr'][row % 4]} {row}" for row in range(rows)]
    answers = [["cat", "dog", "cat", "cat"][row % 4] for row in range(rows)]
    return Task.from_answers(name, texts, labels, answers, **options)


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("NATCAT_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache" / "scores"


def test_groups_and_the_mean_average_tasks_not_texts(overlap):
    tasks = [
        pets("a", 400, group="g"),
        pets("b", 3, group="g"),
        pets("c", metric="lrap", group="h"),
    ]
    result = evaluate(overlap(), tasks)
    scores = {name: average.score for name, average in result.averages.items()}
    assert scores == pytest.approx({"g": 0.875, "h": 0.875, "mean": 0.875})
    errors = [task.calibration_error for task in result.tasks.values()]
    assert errors[2] is None
    assert result.calibration_error == pytest.approx(np.mean(errors[:2]))


def test_the_interval_of_a_mean_treats_tasks_as_independent(overlap):
    result = evaluate(overlap(), [pets(name, 400) for name in "abcd"])
    width = np.ptp(result.tasks["a"].interval)
    assert np.ptp(result.averages["mean"].interval) == pytest.approx(width / 2, rel=0.15)


def test_a_stopped_run_resumes(overlap):
    class Stops(overlap):
        def score(self, texts, labels):
            if len(self.scored) >= 500:
                raise KeyboardInterrupt
            return super().score(texts, labels)

    task = pets(rows=600)
    with pytest.raises(KeyboardInterrupt):
        evaluate(Stops("v1"), task)
    scorer = overlap("v1")
    resumed = evaluate(scorer, task).tasks["pets"]
    assert scorer.scored == task.texts[500:]
    np.testing.assert_array_equal(resumed.logits, overlap().score(task.texts, task.labels))


@pytest.mark.parametrize(
    ("fingerprint", "task", "use_cache"),
    [
        ("v2", pets(), True),
        ("v1", pets(rows=3), True),
        ("v1", pets(labels=("dog", "cat")), True),
        ("v1", pets(labels={"cat": "purr", "dog": "dog"}), True),
        ("v1", pets(), False),
    ],
)
def test_cached_scores_answer_only_the_same_question(overlap, fingerprint, task, use_cache):
    evaluate(overlap("v1"), pets())
    scorer = overlap(fingerprint)
    evaluate(scorer, task, cache=use_cache)
    assert scorer.scored == task.texts


def test_nothing_is_cached_without_a_fingerprint(overlap, cache):
    evaluate(overlap(), pets())
    assert not cache.exists()


@pytest.mark.parametrize("kept_bytes", [0, 20, -8])
def test_a_damaged_cache_is_scored_again(overlap, cache, kept_bytes):
    evaluate(overlap("v1"), pets())
    (path,) = cache.iterdir()
    path.write_bytes(path.read_bytes()[:kept_bytes])
    assert evaluate(overlap("v1"), pets()).mean == 0.75


@pytest.mark.parametrize(
    ("scores", "message"), [(np.zeros((2, 4)), "shape"), (np.full((4, 2), np.nan), "finite")]
)
def test_unusable_scores_are_refused(overlap, scores, message):
    scorer = overlap()
    scorer.score = lambda texts, labels: scores
    with pytest.raises(ValueError, match=message):
        evaluate(scorer, pets())


def test_adapting_sees_no_answers_and_reports_the_worst_change(overlap):
    scorer, tasks = overlap(), [pets("a"), pets("b", metric="lrap")]
    result = evaluate(scorer, tasks, adapt=True)
    assert scorer.adaptations == [(tasks[0].texts, None, False), (tasks[1].texts, None, True)]
    assert result.worst_change == ("a", -0.75)
    assert result.to_dict()["adapted"]["tasks"]["b"]["score"] == 0.5


def test_adapting_learns_from_examples_alone_where_a_task_has_them(overlap):
    scorer = overlap()
    result = evaluate(scorer, pets(examples={"purr": "cat"}, out_of_scope=["fish"]), adapt=True)
    assert scorer.adaptations == [(["purr"], ["cat"], False)]
    before, after = result.tasks["pets"], result.adapted.tasks["pets"]
    assert (before.score, before.auroc, after.score, after.auroc) == (0.75, 0.875, 1, 1)


def test_a_scorer_that_cannot_adapt_is_refused_before_any_work(overlap):
    scorer = overlap()
    scorer.adapt = None
    with pytest.raises(TypeError, match="adapt"):
        evaluate(scorer, pets(), adapt=True)
    assert not scorer.scored


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Task("t", ["a"], ["x", "y"], [[1, 1]]), "exactly one"),
        (lambda: Task("t", ["a"], ["x", "y"], [[0, 0]], "lrap"), "at least one"),
        (lambda: Task("t", ["a"], ["x", "y"], [0]), "shape"),
        (lambda: Task("t", ["a"], ["x", "x"], [[1, 0]]), "all differ"),
        (lambda: pets(labels=["cat", "fish"]), "Received: 'dog'"),
        (lambda: pets(metric="f1"), "metric"),
        (lambda: Suite("s", [pets(), pets()]), "its own name"),
        (lambda: Suite("s", [], {"nytimes": "licensed"}), "nytimes: licensed"),
    ],
)
def test_inconsistent_tasks_are_refused(build, message):
    with pytest.raises(ValueError, match=message):
        build()


def test_reports_keep_text_as_text(overlap, tmp_path):
    markup = '"><script>{{ 7 * 7 }}</script>'
    task = Task.from_answers(markup, [f"dog {markup}", "dog"], [markup, "dog"], ["dog", "dog"])
    results = [evaluate(overlap(), Suite(markup, [task], {markup: markup}), name=markup)]
    evaluation.write_html(results, tmp_path / "report.html")
    evaluation.write_json(results, tmp_path / "report.json")
    page = (tmp_path / "report.html").read_text()
    assert "<script" not in page
    assert "dog &#34;&gt;&lt;script&gt;{{ 7 * 7 }}" in page
    assert "Confusion matrix" in page
    assert json.loads((tmp_path / "report.json").read_text())[0]["tasks"][markup]["score"] == 0.5


def test_a_report_on_many_labels_lists_confusions_and_the_worst_mistake_first(overlap, tmp_path):
    labels = {f"label{i}": f"a{i} b{i}" for i in range(40)}
    task = Task.from_answers("many", ["slight a1", "gross a1 b1", "a0"], labels, ["label0"] * 3)
    evaluation.write_html([evaluate(overlap(), task)], tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    assert "<td>label0</td><td>label1</td><td>2</td>" in page
    assert page.index("gross a1") < page.index("slight a1")

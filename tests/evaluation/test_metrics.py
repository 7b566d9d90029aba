import numpy as np
import pytest
from sklearn.metrics import accuracy_score, f1_score, label_ranking_average_precision_score

from natcat_tf.evaluation import metrics


@pytest.mark.parametrize("seed", range(3))
def test_lrap_is_scikit_learns_with_and_without_ties(seed):
    rng = np.random.default_rng(seed)
    gold = rng.random((60, 7)) < 0.3
    gold[np.arange(60), rng.integers(7, size=60)] = True
    for logits in (rng.normal(size=gold.shape), rng.integers(3, size=gold.shape).astype(float)):
        expected = label_ranking_average_precision_score(gold, logits)
        assert metrics.ranking_precisions(logits, gold).mean() == pytest.approx(expected)


def test_single_label_metrics_are_scikit_learns():
    rng = np.random.default_rng(0)
    answers, logits = rng.integers(5, size=200), rng.normal(size=(200, 5))
    gold, chosen = np.eye(5, dtype=bool)[answers], logits.argmax(axis=1)
    assert metrics.hits(logits, gold).mean() == accuracy_score(answers, chosen)
    assert metrics.weighted_f1(logits, gold, multi_label=False) == pytest.approx(
        f1_score(answers, chosen, average="weighted")
    )


def test_a_tie_never_goes_to_the_gold_label():
    gold = np.eye(3, dtype=bool)
    assert not metrics.hits(np.zeros((3, 3)), gold).any()
    assert metrics.weighted_f1(np.zeros((3, 3)), gold, multi_label=False) == 0
    assert metrics.ranking_precisions(np.zeros((3, 3)), gold) == pytest.approx([1 / 3] * 3)
    assert metrics.hits(np.array([[2.0, 1.0, 1.0]]), gold[:1]).all()


@pytest.mark.parametrize("multi_label", [False, True])
def test_f1_predicts_the_none_label_when_nothing_passes(multi_label):
    logits = np.array([[1.0, -1, 9], [-1, 2, 9], [-1, -2, -9]])
    gold = np.eye(3, dtype=bool)
    assert metrics.weighted_f1(logits, gold, multi_label=multi_label, none_column=2) == 1
    assert metrics.weighted_f1(logits, gold, multi_label=multi_label) < 1


def test_calibration_error_vanishes_at_the_true_temperature():
    rng = np.random.default_rng(0)
    logits = 6 * rng.normal(size=(20_000, 4))
    gold = np.eye(4, dtype=bool)[(logits / 3 + rng.gumbel(size=logits.shape)).argmax(axis=1)]
    assert metrics.calibration_error(logits, gold, 3) < 0.015
    assert metrics.calibration_error(logits, gold, 1) > 0.1


def test_calibration_errors_in_different_bins_do_not_cancel():
    logits = np.log([[0.9, 0.1], [0.6, 0.4]])
    gold = np.array([[False, True], [True, False]])
    assert metrics.calibration_error(logits, gold, 1) == pytest.approx((0.9 + 0.4) / 2)


def test_interval_agrees_with_the_normal_approximation():
    values = np.random.default_rng(0).choice([0.2, 0.5, 1.0], size=1000)
    margin = 1.96 * values.std() / np.sqrt(1000)
    expected = (values.mean() - margin, values.mean() + margin)
    assert metrics.interval(metrics.bootstrap_means(values, 0)) == pytest.approx(expected, abs=2e-3)


def test_auroc_ranks_top_logits_and_halves_ties():
    assert metrics.scope_auroc(np.array([[3.0, 0], [0, 1]]), np.array([[1.0, 1], [0, 0]])) == 0.875

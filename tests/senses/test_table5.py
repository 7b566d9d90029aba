import numpy as np
import pytest

from natcat_tf.reproduction.pwsd import sense_trials
from natcat_tf.reproduction.pwsd.table5_report import SYSTEMS, Run, report, row_accuracies


def results(**accuracies):
    rows = list(range(400))
    runs = {s: [Run(rows, [row < 4 * accuracies.get(s, 80) for row in rows])] for s in SYSTEMS}
    return {"r8": runs, "agnews": runs}


def test_a_row_counts_once_however_many_splits_tested_it():
    runs = [Run([0, 5], [True, True]), Run([5, 2], [False, False])]
    assert row_accuracies(runs).tolist() == [100, 0, 50]


@pytest.mark.parametrize(
    ("accuracies", "verdict"),
    [
        ({"pwsd": 85}, "Senses helped. On average PWSD is +5.0"),
        ({"pwsd": 75}, "Senses hurt."),
        ({"pwsd": 85, "masked": 85}, "Senses did not measurably help. On average PWSD is +5.0"),
    ],
)
def test_only_a_gain_over_masked_senses_is_put_down_to_senses(accuracies, verdict):
    assert verdict in report(results(**accuracies))


def test_an_interval_is_as_wide_as_the_binomials():
    line = next(each for each in report(results()).splitlines() if each.startswith("Baseline"))
    low, high = map(float, line.split("[")[1].split("]")[0].split(","))
    assert high - low == pytest.approx(2 * 196 * np.sqrt(0.8 * 0.2 / 400), abs=0.6)


@pytest.mark.slow
def test_a_resumed_table_equals_one_run_straight_through(
    csi, tagger, tiny_backbone, natcat, tmp_path, monkeypatch
):
    command = ["reproduce", "pwsd-table5", "--dataset", "r8", "--rows", 80, "--splits", 2]
    command += ["--backbone", tiny_backbone("bert"), "--epochs", 3, "--learning-rate", 0.01]
    command += ["--max-tokens", 32, "-o", tmp_path]
    whole = natcat(*command)
    assert "Rows: R8 80." in whole.stdout, whole.output
    # It followed other runs on the same network; now it is the first.
    (last,) = tmp_path.glob("*/masked-2.json")
    before, hits, asked = last.read_bytes(), sense_trials.Trials.hits, []
    last.unlink()
    monkeypatch.setattr(sense_trials.Trials, "hits", lambda *a: asked.append(a[-1]) or hits(*a))
    assert natcat(*command).stdout == whole.stdout
    assert (asked, last.read_bytes()) == (["masked-2"], before)

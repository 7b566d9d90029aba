import json

import numpy as np
import pytest
import tiny_models
from click.testing import CliRunner

from benchmarks.cascade import choosing
from benchmarks.cascade.__main__ import main
from natcat_tf import zoo
from natcat_tf.evaluation import Task
from natcat_tf.models.binary_scorer import BinaryScorerEngine
from natcat_tf.models.decision import Calibration, sigmoid
from natcat_tf.runtime import lite_converter
from natcat_tf.training.calibration import FITTING_SHARE


def noisy(fast_noise, reader_noise):
    random = np.random.default_rng(0)
    gold = np.eye(8, dtype=bool)[random.integers(8, size=1_500)]
    task = Task("noisy", ["text"] * len(gold), list("abcdefgh"), gold, "macro_f1")
    fast, reader = (random.normal(2 * gold, noise) for noise in (fast_noise, reader_noise))
    return [choosing.Scored(task, fast, reader)]


def test_it_trusts_the_better_model_keeps_to_a_budget_and_calibrates_every_label():
    (scored,) = tasks = noisy(1.2, 0.6)
    trials = list(choosing.single_label_trials("{}", tasks))
    free, cheap = choosing.best(trials), choosing.best(trials, 1.5)
    assert free.config.reader_weight >= 2 * free.config.fast_weight > 0
    assert cheap.reads <= 1.5 < free.reads
    alone = np.mean(scored.fast.argmax(axis=1) == scored.task.gold.argmax(axis=1))
    assert free.macro_f1 > cheap.macro_f1 > alone + 0.1

    gold, (read, settled) = scored.task.gold, scored.shortlist(cheap.config)
    weights = np.where(gold, FITTING_SHARE, (1 - FITTING_SHARE) / 7)
    errors = sigmoid(scored.result(cheap.config, Calibration()).logits) - gold
    for among in (read, ~read & settled, ~read & ~settled):
        assert abs(np.average(errors[among], weights=weights[among])) < 0.01


@pytest.mark.slow
def test_the_command_writes_a_model_and_computes_nothing_twice(
    tmp_path, tiny_model_dir, tiny_reader, monkeypatch
):
    labels = ["business", "sports", "science", "film"]
    texts = [f"{line} {number}" for number in range(3) for line in tiny_models.CORPUS[:4]]
    for name in ("news", "tags", "sms_spam"):
        (task := tmp_path / "suite" / name).mkdir(parents=True)
        described = {"labels": labels, "multi_label": name == "tags"}
        (task / "task.json").write_text(json.dumps(described))
        rows = ({"text": text, "labels": [labels[n % 4]]} for n, text in enumerate(texts))
        (task / "test.jsonl").write_text("\n".join(map(json.dumps, rows)))
    output = tmp_path / "out"
    words = [tmp_path / "suite", "--fast", tiny_model_dir, "--reader", tiny_reader.stored.folder]
    words += ["--work", tmp_path / "work", "-o", output, "--hypothesis", "news: {}"]
    words += ["--int8-group", "0.*", "--int8-group", "1.*", "--int8-tolerance", 1e-5]

    def run():
        result = CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return json.loads((output / "tuning.json").read_text())

    record = run()
    assert list(record["tasks"]) == ["news", "tags"]
    assert min(record["int8"]["alone"].values()) > 1e-5 > record["int8"]["sparing"]["2"]
    assert len(zoo.load(output).stored.members[1].manifest.float32_layers) == 12
    monkeypatch.setattr("benchmarks.cascade.__main__._check", lambda *_: None)
    monkeypatch.delattr(BinaryScorerEngine, "pair_logits")
    monkeypatch.delattr(lite_converter, "convert")
    assert run() == record

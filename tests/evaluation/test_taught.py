import json

import tiny_models
from click.testing import CliRunner

from natcat_tf import evaluation
from natcat_tf.classifiers.ensembles import ensemble_of
from natcat_tf.cli.main import main

LABELS = ["business", "sports"]
TEXTS = [f"{line} {number}" for number in range(10) for line in tiny_models.CORPUS[:2]]
ANSWERS = LABELS * 10


def test_rows_that_one_classifier_was_taught_are_left_out_for_all(
    tiny_model, tiny_model_dir, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    model = tiny_model("dual", "bert")
    model.adapt(TEXTS[:6], LABELS, targets=ANSWERS[:6]).save("some")
    model.adapt(TEXTS, LABELS, targets=ANSWERS).save("all")
    rows = [f"{text.title()},{answer}\n" for text, answer in zip(TEXTS, ANSWERS, strict=True)]
    (tmp_path / "rows.csv").write_text("text,label\n" + "".join(rows))

    def run(*models):
        options = ["--file", "rows.csv", "--json", "out.json", "--overwrite"]
        return CliRunner().invoke(main, ["evaluate", *map(str, models), *options])

    assert "Left out rows that were taught, in rows.csv: 6" in run(tiny_model_dir, "some").stdout
    runs = json.loads((tmp_path / "out.json").read_text())
    assert [each["tasks"]["rows.csv"]["texts"] for each in runs] == [14, 14]
    assert "Received 20, all taught" in run("all").stderr


def test_an_ensemble_was_taught_what_its_members_were(tiny_model):
    model = tiny_model("dual", "bert")
    both = ensemble_of([model, model.adapt(TEXTS[:6], LABELS, targets=ANSWERS[:6])])
    task = evaluation.Task.from_answers("news", TEXTS, LABELS, ANSWERS)
    result = evaluation.evaluate(evaluation.FixedLabels(both), task)
    assert result.tasks["news"].task.texts == TEXTS[6:]

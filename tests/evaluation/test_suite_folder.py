import json

import numpy as np
import pytest
from click.testing import CliRunner
from sklearn.metrics import f1_score

from natcat_tf import zoo
from natcat_tf.cli.main import main
from natcat_tf.evaluation import Task, TaskResult, folder_tasks


def write_task(folder, described, rows, encoding="utf-8"):
    folder.mkdir(parents=True)
    (folder / "task.json").write_text(json.dumps(described), encoding=encoding)
    lines = (json.dumps({"text": text, "labels": labels}) + "\n" for text, *labels in rows)
    (folder / "test.jsonl").write_text("".join(lines), encoding=encoding)


@pytest.fixture
def suite(tmp_path):
    pets = [("a cat", "cat"), ("a dog", "dog"), ("no cat", "dog"), ("my dog", "dog")]
    write_task(tmp_path / "suite/pets", {"labels": ["cat", "dog"], "family": "animals"}, pets)
    write_task(
        tmp_path / "suite/food",
        {"labels": ["rice", "fish"], "family": "meals", "multi_label": True},
        [("rice and fish", "rice", "fish"), ("no rice",)],
        encoding="utf-8-sig",
    )
    return tmp_path / "suite"


def test_command_reports_each_task_and_family(suite, overlap, monkeypatch):
    asked = []
    monkeypatch.setattr(zoo, "load", lambda _, precision: asked.append(precision) or overlap())
    out = suite.parent / "out.json"
    arguments = ["--suite", suite, "--precision", "int8", "--json", out, "--html", f"{out}.html"]
    result = CliRunner().invoke(main, ["evaluate", *map(str, arguments)])
    assert result.exit_code == 0, result.output
    (figures,) = json.loads(out.read_text())
    pets, food = (2 / 3 + 4 / 5) / 2, (2 / 3 + 1) / 2
    assert {name: each["score"] for name, each in figures["averages"].items()} == pytest.approx(
        {"animals": pets, "meals": food, "mean": (pets + food) / 2}
    )
    assert asked == ["int8"]
    assert "macro-F1" in result.stdout


def test_takes_some_tasks_and_rows(suite):
    (task,) = folder_tasks(suite, ["pets"], sample=2)
    assert (task.texts, task.available) == (["a cat", "a dog"], 4)
    assert [task.name for task in folder_tasks(suite / "pets")] == ["pets"]


def test_names_what_is_wrong(suite):
    with pytest.raises(FileNotFoundError, match="a folder of tasks"):
        folder_tasks(suite.parent)
    assert "a folder of tasks" in CliRunner().invoke(main, ["evaluate", "--suite", "tunig"]).output
    for content in ('{"family": "animals"}', "{"):
        (suite / "pets/task.json").write_text(content)
        with pytest.raises(ValueError, match="does not describe a task"):
            folder_tasks(suite)


@pytest.mark.parametrize("seed", range(5))
def test_macro_f1_and_its_interval_agree_with_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    answers = rng.integers(4, size=200)  # No text has the fifth label.
    gold = np.eye(5, dtype=bool)[answers]
    logits = rng.normal(size=gold.shape) + gold
    result = TaskResult(Task("t", ["x"] * 200, list("abcde"), gold, metric="macro_f1"), logits)

    def reference(rows):
        return f1_score(answers[rows], logits.argmax(1)[rows], labels=range(4), average="macro")

    assert result.score == pytest.approx(reference(np.arange(200)))
    draws = [reference(rng.integers(200, size=200)) for _ in range(100)]
    assert np.std(result.draws) == pytest.approx(np.std(draws), rel=0.25)

import json

import pytest
from click.testing import CliRunner

from natcat_tf import zoo
from natcat_tf.cli.main import main
from natcat_tf.evaluation import file_task


@pytest.fixture
def run(overlap, tmp_path, monkeypatch):
    saved = overlap().with_labels({"fish": "swims", "dog": "barks", "cat": "purrs"})
    monkeypatch.setattr(
        zoo,
        "load",
        lambda handle, precision: saved if handle == "saved" else overlap(),
        raising=False,
    )
    monkeypatch.chdir(tmp_path)
    (tmp_path / "pets.csv").write_text(
        "text,label\na cat purrs,cat\nit purrs,cat\na dog barks,dog\nit barks,dog\nunknown,\n"
    )
    (tmp_path / "plain.txt").write_text("cat\ndog\n")
    (tmp_path / "sounds.txt").write_text("cat: purrs\ndog: barks\n")
    return lambda arguments: CliRunner().invoke(main, ["evaluate", *arguments.split()])


def scores(path):
    return {
        (run["model"], name): task["score"]
        for run in json.loads(path.read_text())
        for name, task in run["tasks"].items()
    }


def test_compares_models_and_wordings(run, tmp_path):
    result = run(
        "one saved --file pets.csv --labels-file plain.txt --labels-file sounds.txt "
        "--json out.json --html out.html"
    )
    assert result.exit_code == 0, result.output
    assert scores(tmp_path / "out.json") == {
        ("one", "plain.txt"): 0.5,
        ("one", "sounds.txt"): 1,
        ("saved", "pets.csv"): 1,
    }
    assert "Left out rows with no text or no answer: 1" in result.stdout
    assert "it purrs" in (tmp_path / "out.html").read_text()


def test_adapted_figures_stand_beside_the_others(run):
    output = run("--file pets.csv --adapt").stdout
    assert "e5-natcat, adapted" in output
    assert "-50.0 on pets.csv" in output


def test_a_separator_makes_the_task_multi_label(run, tmp_path):
    (tmp_path / "both.csv").write_text("text,label\ncat and dog,cat | dog\nthe cat,dog\n")
    assert run("m --file both.csv --separator | --json out.json").exit_code == 0
    assert scores(tmp_path / "out.json") == {("m", "both.csv"): 0.75}


def test_a_list_of_answers_is_not_taken_for_one_label(tmp_path):
    rows = [{"text": "a", "labels": ["cat", "dog"]}, {"text": "b", "labels": "[bug]"}]
    (tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    task = file_task(tmp_path / "rows.jsonl")
    assert (task.names, task.metric) == (["[bug]", "cat", "dog"], "lrap")


def test_spellings_of_one_answer_are_one_label(tmp_path):
    path = tmp_path / "typed.csv"
    path.write_text("text,label\na,Café\nb,Café\nc,CAFE\u0301.\nd,C\ne,C++\n", encoding="utf-8")
    for labels in (None, ["c", "c++", "café"]):
        task = file_task(path, labels)
        assert task.names == (labels or ["C", "C++", "Café"])
        assert task.gold.argmax(axis=1).tolist() == [2, 2, 2, 0, 1]


def test_a_report_replaces_a_file_only_when_asked(run, tmp_path):
    (tmp_path / "out.json").write_text("mine")
    assert "--overwrite" in run("m --file pets.csv --json out.json").stderr
    assert (tmp_path / "out.json").read_text() == "mine"
    run("m --file pets.csv --json out.json --overwrite")
    assert scores(tmp_path / "out.json")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--file pets.csv --label cat --label fish", "Received: 'dog'"),
        ("--file pets.csv --json pets.csv", "not one of the inputs"),
        ("--file pets.csv --html plain.txt", "ends in .html"),
        ("--file pets.csv --html missing/out.html", "folder that exists"),
        ("--file pets.csv --full", "--full does not go with --file"),
        ("--label cat", "--label does not go with --suite cateval"),
        ("--suite tuning --size 0", "size above 0"),
        ("--task agnes", "agnews"),
    ],
)
def test_a_mistake_gets_one_line(run, arguments, message):
    result = run(arguments)
    assert result.exit_code != 0
    assert message in result.stderr
    assert len(result.stderr.splitlines()) == 1

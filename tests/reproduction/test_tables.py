from pathlib import Path

import numpy as np
import pytest

from natcat_tf import baselines, evaluation
from natcat_tf.reproduction import half_seen
from natcat_tf.training import run as training

COMMENT = "--task comment"


def rows(result):
    """The first table's figures, by row and column."""
    lines = result.stdout.split("\n\n")[1].splitlines()
    header, _, *body = ([cell.strip() for cell in line.split("|")[1:-1]] for line in lines)
    return {
        title: {name: float(c) for name, c in zip(header[1:], cells, strict=True) if c != "-"}
        for title, *cells in body
    }


def test_table4_has_esa_and_the_ensemble(reproduce, tiny_folder):
    models = [tiny_folder(kind, "bert") for kind in ("dual", "one_pass")]
    table = rows(reproduce(f"natcat-table4 {models[0]} {models[1]} esa --task sst2 {COMMENT}"))
    assert list(table) == [*map(str, models), "esa", "ensemble of 2"]
    assert table["esa"]["sst2"] == 0  # Its three articles know neither label, and ties are wrong.
    result = evaluation.evaluate(baselines.load(models[0]), evaluation.cateval_tasks(["comment"]))
    assert table[str(models[0])]["comment"] == round(100 * result.mean, 1)
    right, top, count = result.tasks["comment"].confusions[0]
    listed = reproduce(f"natcat-confusions {models[0]} {COMMENT}").stdout.splitlines()[4]
    assert [cell.strip() for cell in listed.split("|")[2:6]] == [right, top, str(count), "20"]


def test_seeds_give_a_median_and_a_deviation_and_are_trained_once(reproduce, monkeypatch):
    command = f"natcat-seeds paper-bert-all --seed 1 --seed 2 {COMMENT} --runs seeds"
    table = rows(reproduce(command))
    tasks = evaluation.cateval_tasks(["comment"])
    folders = [folder for folder in Path("seeds").iterdir() if folder.suffix != ".run"]
    first, second = (100 * evaluation.evaluate(baselines.load(f), tasks).mean for f in folders)
    assert first != second
    median, deviation, _ = (row["comment"] for row in table.values())
    assert median == pytest.approx((first + second) / 2, abs=0.051)
    assert deviation == pytest.approx(np.std([first, second], ddof=1), abs=0.051)
    monkeypatch.setattr(training, "train", lambda *_: pytest.fail("It trained again."))
    assert rows(reproduce(command)) == table


def test_half_seen_reports_situation_both_ways(reproduce, monkeypatch, tiny_folder):
    model = str(tiny_folder("one_pass", "bert"))
    monkeypatch.setattr(half_seen, "STARTS", (model,))
    monkeypatch.setattr(half_seen, "UNSEEN_MODELS", (model,))
    result = reproduce("natcat-table5 --half v0")
    clean, leaked, unseen = rows(result).values()
    assert list(clean) == list(leaked) == ["situation v0 seen", "situation v0 unseen"]
    assert set(unseen) - set(clean) == {"yahoo v0 seen", "yahoo v0 unseen"}
    assert "Not trained on yahoo v0" in result.stdout
    assert "Left out emotion" in result.stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("natcat-table10", "--seed twice"),
        ("natcat-table5 --task sst2", "yahoo, emotion, situation"),
        ("natcat-table6 --scale huge", "small or paper"),
    ],
)
def test_a_bad_choice_gets_one_line(reproduce, arguments, cause):
    assert cause in reproduce(arguments, status=1).stderr.splitlines()[-1]


@pytest.mark.slow
def test_the_grids_tables_share_their_runs(reproduce):
    sources = rows(reproduce(f"natcat-table6 {COMMENT} --runs grid"))
    sizes = rows(reproduce(f"natcat-table9 {COMMENT} --runs grid"))
    f1 = rows(reproduce("natcat-table8 --runs grid"))
    assert (len(sources), len(sizes), list(f1)) == (4, 7, list(sizes))
    assert all(row["comment"] == sizes[title]["multi-label"] for title, row in sources.items())
    layouts = reproduce(f"natcat-layouts {COMMENT} --runs grid")
    assert rows(layouts)["one_pass"] == sources["bert, all, 24"]
    assert "Texts a second" in layouts.stdout
    assert len(list(Path("grid").glob("*.run"))) == 8


@pytest.mark.slow
def test_gpt2_has_four_rows_and_comment_five_folds(reproduce):
    assert len(rows(reproduce("natcat-table7 --task sst2"))) == 4
    assert list(rows(reproduce(f"natcat-supervised {COMMENT} --runs folds"))["bert"]) == ["comment"]
    assert len(list(Path("folds").glob("*.run"))) == 5

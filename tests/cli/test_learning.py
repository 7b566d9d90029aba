"""`discover`, `review`, `adapt` going on, `--accuracy` and `audit`, through their files."""

import csv
import json
import shlex
from pathlib import Path

import openpyxl
import pytest
import tiny_models
from click.testing import CliRunner

from natcat_tf import zoo
from natcat_tf.classifiers.label_tree import ancestors_of
from natcat_tf.cli.main import main
from natcat_tf.cli.options import read_labels
from natcat_tf.models.dual_encoder import DualEncoderEngine
from natcat_tf.tables import read_columns, read_label_file
from natcat_tf.tables.label_file import label_lines

TEAMS = {
    f"{line} {number}": team
    for number in range(60)
    for line, team in zip(tiny_models.CORPUS, ["business", "sports"], strict=False)
}
FORMULA = '=HYPERLINK("x") the café’s bank'


@pytest.fixture
def natcat(tmp_path, tiny_model_dir, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("NATCAT_CACHE", str(tmp_path.parent / "learning-cache"))
    write("tickets.csv", [("body", "team"), *TEAMS.items()])

    def run(line, fails=False):
        model = [] if "-m" in line.split() else ["-m", str(tiny_model_dir)]
        result = CliRunner().invoke(main, [*shlex.split(line), *model], catch_exceptions=False)
        assert bool(result.exit_code) == fails, result.output
        return result.output

    return run


@pytest.fixture
def teams(natcat):
    write("some.csv", [("body", "team"), *list(TEAMS.items())[:40]])
    natcat("adapt some.csv --target-column team -o teams")


def write(name, rows):
    with open(name, "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)


def read(name):
    with open(name, newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def fill_in(name, answer_of):
    if name.endswith(".xlsx"):
        book = openpyxl.load_workbook(name)
        for _, text, _, _, answer, _ in book.active.iter_rows(min_row=2):
            answer.value = answer_of(text.value)
        book.save(name)
    else:
        rows = [row | {"answer": answer_of(row["text"])} for row in read(name)]
        write(name, [rows[0], *(row.values() for row in rows)])


def test_discovered_labels_are_shown_and_written_for_labels_file(natcat):
    shown = natcat("discover tickets.csv -n 2 -o labels.txt")
    names = [name for name, _ in read_label_file(Path("labels.txt"))]
    assert len(names) == 2 and all(f"  50%       60  {name} " in shown for name in names)
    assert "--overwrite" in natcat("discover tickets.csv -o labels.txt", fails=True)
    Path("own.txt").write_text("T1: film\n")
    natcat("discover tickets.csv --labels-file own.txt -o more.txt")
    assert read_label_file(Path("more.txt"))[0] == ("T1", "film")


@pytest.mark.parametrize("first", [("label", "label"), ("name", "description"), ("a,b", "c: d")])
def test_a_written_labels_file_reads_back_the_same(tmp_path, first):
    labels = dict([first, ("café", "café"), ("T2", "bills, refunds")])
    (tmp_path / "labels.txt").write_text(label_lines(labels, {}), encoding="utf-8")
    assert dict(read_label_file(tmp_path / "labels.txt")) == labels


@pytest.mark.parametrize("sheet", ["review.xlsx", "review.csv"])
def test_a_sheet_goes_out_and_its_answers_come_back(natcat, teams, sheet):
    write("few.csv", [("Report",), ("id", "body"), (1, FORMULA), (2, ""), *enumerate(TEAMS)][:47])
    natcat(f"review few.csv -m teams -o {sheet}")
    rows = list(read_columns(sheet, {"row": "row", "text": "text", "answer": "answer"}))
    assert sorted(int(row["row"]) for row in rows) == [3, 45, 46, 47]
    assert {row["answer"] for row in rows} == {None}
    assert "some answers" in natcat(f"adapt {sheet} -m teams -o more", fails=True)

    fill_in(sheet, lambda text: TEAMS[text].upper() if text in TEAMS else "links")
    assert "1  links (new)" in natcat(f"adapt {sheet} -m teams -o teams --overwrite")
    assert zoo.load("teams").labels == ["business", "sports", "links"]
    assert "not taught" in natcat("review few.csv -m teams", fails=True)
    assert "nothing new" in natcat(f"adapt {sheet} -m teams -o again")


def test_a_sheet_offers_the_labels_and_runs_no_formula(natcat):
    write("one.csv", [("body",), (FORMULA,), ("bank " * 10_000,)])
    natcat("review one.csv -l '=oil, gas' -l sports -o review.xlsx")
    book = openpyxl.load_workbook("review.xlsx")
    (rule,) = book.active.data_validations.dataValidation
    assert "E2" in rule.sqref and rule.formula1 == "choices!$A$1:$A$3"
    assert [cell.value for (cell,) in book["choices"]] == ["=oil, gas", "sports", "(none)"]
    assert "f" not in {cell.data_type for page in book for row in page for cell in row}
    natcat("review one.csv -l oil -l sports -o review.csv")
    assert f"'{FORMULA}" in [row["text"] for row in read("review.csv")]


def test_accuracy_needs_a_random_sample_and_sets_min_score(natcat, teams):
    natcat("review tickets.csv -m teams -o hard.csv")
    fill_in("hard.csv", TEAMS.get)
    calibrate = "-m teams --accuracy 0.9 -o sure"
    assert "random sample" in natcat(f"adapt hard.csv {calibrate}", fails=True)
    natcat("review tickets.csv -m teams --random -n 70 -o sample.csv")
    fill_in("sample.csv", lambda _: "(None)")
    assert "wrong too often" in natcat(f"adapt sample.csv {calibrate}", fails=True)
    assert not Path("sure").exists()

    fill_in("sample.csv", TEAMS.get)
    assert "of the 70 answered rows keep a label" in natcat(f"adapt sample.csv {calibrate}")
    sure = zoo.load("sure")
    assert sure.min_score > 0.5 and sure.was_taught(TEAMS.keys()).sum() == 40
    shown = natcat(f"adapt tickets.csv --target-column team {calibrate} --overwrite")
    assert "Left out 40 rows that it was taught" in shown


def test_min_score_leaves_rows_without_a_label(natcat, teams):
    scores = [prediction.score for prediction in zoo.load("teams").classify(list(TEAMS))]
    bar = (min(scores) + max(scores)) / 2
    natcat(f"classify tickets.csv -m teams --min-score {bar} -o out.csv")
    rows = zip(read("out.csv"), scores, strict=True)
    kept = {(bool(row["predicted_label"]), score >= bar) for row, score in rows}
    assert kept == {(True, True), (False, False)}


def test_audit_lists_a_slip_and_adapt_takes_its_correction(natcat):
    slip = list(TEAMS)[10]
    write("slip.csv", [("body", "team"), *(TEAMS | {slip: "sports"}).items()])
    natcat("audit slip.csv --target-column team -n 1 -o doubts.csv")
    (row,) = read("doubts.csv")
    assert [row[name] for name in ("row", "text", "given", "guess")] == [
        "12",
        slip,
        "sports",
        "business",
    ]
    natcat("adapt slip.csv --target-column team -o teams")
    fill_in("doubts.csv", TEAMS.get)
    natcat("adapt doubts.csv -m teams -o mended")
    before, after = (
        zoo.load(name).classify(slip).scores["business"] for name in ("teams", "mended")
    )
    assert after > before


def test_a_second_command_does_not_encode_the_file_again(natcat, monkeypatch):
    natcat("discover tickets.csv")
    monkeypatch.delattr(DualEncoderEngine, "values")
    natcat("adapt tickets.csv -l sports -l business -o teams")
    natcat("review tickets.csv -m teams")
    natcat("audit tickets.csv --target-column team")
    natcat("classify tickets.csv -m teams")


def test_a_title_above_indented_labels_is_no_group(tmp_path):
    (tmp_path / "labels.txt").write_text("Our teams:\n  - billing\n  - bug\n")
    labels = read_labels((), tmp_path / "labels.txt")
    assert list(labels) == ["billing", "bug"] and not ancestors_of(labels)


def test_an_indented_labels_file_gives_paths_through_every_step(natcat):
    Path("tree.txt").write_text("money\n  business\n  tax: prices\nplay\n  sports\n")
    natcat("adapt tickets.csv --labels-file tree.txt --target-column team -o tree")
    natcat("classify tickets.csv -m tree --all-scores -o out.jsonl")
    groups = {"business": "money", "sports": "play"}
    for row in map(json.loads, Path("out.jsonl").read_text().splitlines()):
        assert row["predicted_path"] == [groups[row["team"]], row["team"]]
        parts = row["predicted_score_business"] + row["predicted_score_tax"]
        assert row["predicted_score_money"] == pytest.approx(parts, abs=2e-4)
    natcat("discover tickets.csv -m tree -o again.txt")
    assert Path("again.txt").read_text() == Path("tree.txt").read_text()

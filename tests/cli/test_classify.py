import csv
import gzip
import io
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from subprocess import PIPE

import pytest
from click.testing import CliRunner

from natcat_tf.cli.main import main

FAKE = Path(__file__).with_name("fake_natcat.py")
LABELS = ["-l", "sports", "-l", "business"]
COMMAND = [sys.executable, str(FAKE), "classify", *LABELS]


@pytest.fixture(autouse=True)
def in_a_folder_with_a_table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in.csv").write_text(f"id,text\n007,Oil rises\n008,\n009,{'long ' * 5000}\n")


def classify(*arguments, stdin=None):
    return CliRunner().invoke(main, ["classify", *arguments], input=stdin, catch_exceptions=False)


def rows(text, delimiter=","):
    return list(csv.DictReader(io.StringIO(text), delimiter=delimiter))


def write_rows(count, distinct=10**9):
    lines = (f"{n:07},Ticket {n % distinct} is late\n" for n in range(count))
    Path("big.csv").write_text("id,text\n" + "".join(lines))


def spawn(*arguments, **environment):
    env = os.environ | environment
    return subprocess.run([*COMMAND, *arguments], env=env, capture_output=True, text=True)


def test_arguments_and_standard_input_give_the_same(fake_model):
    given = classify("Oil rises", "Yes", "--text", "in.csv", *LABELS)
    piped = classify(*LABELS, stdin="Oil rises\nYes\nin.csv\n")
    assert [row["text"] for row in rows(given.stdout, "\t")] == ["Oil rises", "Yes", "in.csv"]
    assert given.stdout == piped.stdout


def test_a_packed_table_on_a_pipe_reads_like_the_file(fake_model):
    packed = gzip.compress(Path("in.csv").read_bytes())
    piped = subprocess.run(COMMAND, input=packed, capture_output=True)
    assert piped.stdout.decode() == classify("in.csv", *LABELS).stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["reviews.csv"], "exists"),
        (["my reviews.XLSX"], "exists"),
        (["reviews.cvs"], "exists"),
        (["data/reviews"], "exists"),
        (["reviews", "--column", "text"], "exists"),
        (["in.csv", "some text"], "either one file"),
        (["in.csv", "--column", "body"], "1 'id', 2 'text'"),
        (["in.csv", "-o", "./in.csv", "--overwrite"], "other than the input"),
        (["in.csv", "-o", "done.csv"], "--overwrite"),
        (["in.csv", "-o", "out.doc"], ".xlsx"),
        (["in.csv", "-o", "nowhere/out.csv"], "folder that exists"),
        (["done.csv", "-o", "out.csv"], "--prefix"),
        (["in.csv", "-l", "sports"], "repeated"),
        (["in.csv", "-l", " "], "blank"),
    ],
)
def test_a_mistake_is_one_line_before_the_model_loads(fake_model, monkeypatch, arguments, cause):
    monkeypatch.setenv("FAKE_NO_LOAD", "1")
    Path("done.csv").write_text("text,predicted_label\na,b\n")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    result = classify(*arguments, *LABELS)
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert cause in result.stderr
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_labels_are_needed():
    assert "--label" in classify("Oil rises").stderr


def test_overwriting_keeps_a_private_file_private(fake_model):
    Path("out.csv").touch(0o600)
    classify("in.csv", "-o", "out.csv", "--overwrite", *LABELS)
    assert len(rows(Path("out.csv").read_text())) == 3
    assert Path("out.csv").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(("stop", "name"), [("SIGKILL", "out.csv"), ("SIGINT", "out.parquet")])
def test_a_stopped_run_continues_to_the_same_file(fake_model, stop, name):
    write_rows(2000, distinct=1500)
    assert spawn("big.csv", "-o", name, FAKE_STOP="3", FAKE_SIGNAL=stop).returncode != 0
    assert not Path(name).exists()
    resumed = classify("big.csv", "-o", name, *LABELS)
    unbroken = classify("big.csv", "-o", f"whole-{name}", *LABELS)
    assert "had done 1,024 texts" in resumed.stderr
    assert resumed.stderr.splitlines()[-3:] == unbroken.stderr.splitlines()[-3:]
    assert Path(name).read_bytes() == Path(f"whole-{name}").read_bytes()
    assert not list(Path().glob("*partial"))


def test_a_stopped_run_is_not_mixed_into_one_with_other_weights(fake_model):
    write_rows(1000)
    killed = spawn("big.csv", "-o", "out.csv", FAKE_STOP="2", FAKE_WEIGHTS="old")
    assert killed.returncode == -signal.SIGKILL
    classify("big.csv", "-o", "out.csv", *LABELS)
    assert Path("out.csv").read_text() == classify("big.csv", *LABELS).stdout


def test_a_repeated_text_is_scored_once(fake_model, monkeypatch):
    write_rows(2000, distinct=3)
    monkeypatch.setenv("FAKE_STOP", "2")
    monkeypatch.setenv("FAKE_SIGNAL", "SIGINT")
    answered = rows(classify("big.csv", *LABELS).stdout)
    assert len(answered) == 2000
    assert len({(row["text"], row["predicted_score"]) for row in answered}) == 3


@pytest.fixture
def peak(peak_memory):
    def peak(command, count, **how):
        write_rows(count, **how)
        return peak_memory([*command, "big.csv", "-o", f"{count}.csv"])

    return peak


def test_memory_does_not_grow_with_the_rows(peak):
    assert peak(COMMAND, 100_000) < 1.1 * peak(COMMAND, 20_000)


@pytest.mark.slow
def test_a_million_rows_take_no_more_memory_and_survive_a_kill(tiny_model_dir, peak):
    natcat = Path(sys.executable).with_name("natcat")
    command = [natcat, "classify", *LABELS, "-m", tiny_model_dir]
    # More distinct texts than are remembered, so that the model works all the way through.
    large = peak(command, 1_000_000, distinct=12_000)
    small = peak(command, 100_000, distinct=12_000)
    print(f"Peak memory: {small:,} and {large:,}")
    assert large < 1.2 * small

    command += ["big.csv", "-o", "out.csv"]
    with subprocess.Popen(command) as process:
        unfinished = Path("out.csv.natcat-partial/output.part")
        half = Path("100000.csv").stat().st_size / 2
        while process.poll() is None and not (
            unfinished.exists() and unfinished.stat().st_size > half
        ):
            time.sleep(0.01)
        process.kill()
    assert not Path("out.csv").exists()
    assert b"Continued" in subprocess.run(command, capture_output=True).stderr
    assert Path("out.csv").read_bytes() == Path("100000.csv").read_bytes()


@pytest.mark.parametrize("line", ["Oil rises\n", '{"text": "Oil rises"}\n'])
def test_a_slow_pipe_is_answered_line_by_line_and_a_closed_one_ends_quietly(line):
    arguments = [*COMMAND, "--output-format", "jsonl"]
    with subprocess.Popen(arguments, stdin=PIPE, stdout=PIPE, stderr=PIPE, bufsize=0) as process:
        for _ in range(2):
            process.stdin.write(line.encode())
            assert json.loads(process.stdout.readline())["text"] == "Oil rises"
        process.stdout.close()
        process.stdin.write(line.encode())
        errors = process.stderr.read().decode()
    assert "Error" not in errors and "pipe" not in errors


def test_a_table_gets_the_same_answers_as_python(tiny_model_dir, tiny_model):
    result = classify("in.csv", "-m", tiny_model_dir, *LABELS, "--top-k", "5", "--all-scores")
    first, blank, long = rows(result.stdout)
    expected = tiny_model("dual", "bert").classify("Oil rises", ["sports", "business"])
    assert (first["id"], first["predicted_label"]) == ("007", expected.label)
    assert [first["predicted_top1"], first["predicted_top2"]] == list(expected.scores)
    for name, score in expected.scores.items():
        assert float(first[f"predicted_score_{name}"]) == pytest.approx(score, abs=1e-3)
    assert blank["predicted_label"] == blank["predicted_score"] == ""
    assert (first["predicted_truncated"], long["predicted_truncated"]) == ("false", "true")
    assert "1  (no text)" in result.stderr and "1  (too long" in result.stderr


def test_a_saved_classifier_keeps_its_labels_and_the_options_not_given(tiny_model):
    model = tiny_model("dual", "bert")
    model.with_labels(["sports", "business"], multi_label=True, threshold=0).save("saved")
    arguments = ["Oil rises", "-m", "saved", "--output-format", "jsonl"]
    record = json.loads(classify(*arguments).stdout)
    assert sorted(record["predicted_labels"]) == ["business", "sports"]
    assert "has its own" in classify(*arguments, "-l", "weather").stderr

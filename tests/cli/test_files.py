"""The commands' options for reading, and what a full disk leaves."""

import os
import subprocess
import sys
from pathlib import Path

import openpyxl
import pytest
from click.testing import CliRunner

from natcat_tf.cli.main import main

ARGUMENTS = ["classify", "-l", "sports", "-l", "business"]
FAKE = str(Path(__file__).with_name("fake_natcat.py"))


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch, fake_model):
    monkeypatch.chdir(tmp_path)


def classify(*arguments):
    return CliRunner().invoke(main, [*ARGUMENTS, *arguments], catch_exceptions=False)


def spawn(first, *arguments):
    """Runs the command in a new process, after the code `first`."""
    script = f"{first}; import runpy; runpy.run_path({FAKE!r}, run_name='__main__')"
    command = [sys.executable, "-c", script, *ARGUMENTS, *arguments]
    return subprocess.run(command, capture_output=True, text=True)


def answer(result):
    assert result.exit_code == 0, result.output
    return result.stdout.splitlines()[-1].replace("\t", ",").split(",")[-3:]


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("subject,body\nOil,rises\n", "-c subject -c body"),
        ("7,Oil rises\n", "--no-header"),
        ("What is it?\nOil rises\n", "--header"),
        ("Our news\nWhat is it?\nOil rises\n", "--header-row 2"),
        ("id~text\n7~Oil rises\n", "--delimiter ~ --output-format tsv"),
        ("text\n'Oil\nrises'\n", "--quoting single"),
        ('{"post": {"body": "Oil rises"}}', "--format json -c post.body --output-format csv"),
        ("Subject: Oil\n\nrises", "--format eml"),
    ],
)
def test_each_option_leads_to_the_text(content, options):
    Path("in.csv").write_text(content)
    assert answer(classify("in.csv", *options.split())) == answer(classify("Oil rises"))


def test_values_only_leaves_the_other_sheets_out():
    book = openpyxl.Workbook()
    book.active["A1"], book.active["A2"] = "text", "Oil rises"
    book.create_sheet("Notes")
    book.save("in.xlsx")
    classify("in.xlsx", "-o", "whole.xlsx")
    classify("in.xlsx", "-o", "values.xlsx", "--values-only")
    whole, values = map(openpyxl.load_workbook, ["whole.xlsx", "values.xlsx"])
    assert (len(whole.sheetnames), len(values.sheetnames)) == (2, 1)
    assert list(whole.active.values) == list(values.active.values)


@pytest.mark.parametrize("name", ["out.csv", "out.jsonl.gz", "out.parquet", "out.xlsx"])
def test_a_full_disk_is_named_spares_the_earlier_output_and_the_job_resumes(name):
    rows = (f"{os.urandom(40).hex()},Ticket {number}\n" for number in range(3000))
    Path("in.csv").write_text("id,text\n" + "".join(rows))
    Path(name).write_text("earlier")
    arguments = ["in.csv", "-o", name, "--overwrite"]
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))"
    full = spawn(limit, *arguments)
    assert full.returncode == 1
    assert "room on the disk" in full.stderr.splitlines()[-1] and "Traceback" not in full.stderr
    assert Path(name).read_text() == "earlier"
    assert "Continued a run" in classify(*arguments).stderr
    assert "3,000 rows" in classify(name, "--prefix", "again_").stderr
    assert sorted(os.listdir()) == ["in.csv", name]


def test_a_stopped_job_resumes_after_an_upgrade():
    Path("in.txt").write_text("".join(f"Ticket {number}\n" for number in range(600)))
    older = "import natcat_tf, os; natcat_tf.__version__ = '0.0.1'; os.environ['FAKE_STOP'] = '2'"
    spawn(older, "in.txt", "-o", "out.csv")
    assert "had done 512 texts" in classify("in.txt", "-o", "out.csv").stderr

import json
import re
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

from natcat_tf.cli.main import main

TEXT = "The referee watched the tennis\non the courts of the café."


@pytest.fixture
def natcat_senses(tagger, mapping_file):
    command = ["senses", "--inventory", str(mapping_file)]
    return lambda *arguments, **options: CliRunner().invoke(
        main, [*command, *map(str, arguments)], **options
    )


def test_it_shows_the_domain_the_votes_and_the_senses(natcat_senses):
    title, votes, kept = natcat_senses("The judge left the court.").stdout.split("\n\n")
    assert title == "Domain: law"
    assert [line.split() for line in votes.splitlines()[2:]] == [["law", "3"], ["sport", "1"]]
    assert kept.splitlines()[3].split()[:5] == ["19", "court", "court.n.01", "an", "assembly"]


def test_it_says_when_there_is_a_tie_or_no_domain(natcat_senses):
    assert natcat_senses("The tennis court").stdout.startswith("Domain: sport (a tie")
    for text in ("and so on", ""):
        assert natcat_senses("--text", text).stdout.startswith("No domain")


def test_words_choose_one_sense_each(natcat_senses):
    result = natcat_senses("The judge left the court.", "-w", "court", "-w", "tea", "--json")
    assert [sense["name"] for sense in json.loads(result.stdout)["senses"]] == ["court.n.01"]
    assert result.stderr == "No sense of 'tea' was kept.\n"


def test_a_file_or_a_pipe_gives_the_same_as_its_text(natcat_senses, tmp_path):
    expected = natcat_senses(TEXT, "--json").stdout
    assert json.loads(expected)["votes"] == {"law": 3, "sport": 3}
    for encoding in ("utf-8-sig", "utf-16", "cp1252"):
        (tmp_path / "a.txt").write_text(TEXT, encoding, newline="\r\n")
        assert natcat_senses(tmp_path / "a.txt", "--json").stdout == expected
    assert natcat_senses("--json", input=TEXT).stdout == expected


def test_what_is_not_one_document_is_refused_in_a_line(natcat_senses, mapping_file, tmp_path):
    (tmp_path / "long.txt").write_text(("court " * 1000 + "\n") * 200)
    for arguments, problem in {
        ("mistyped.txt",): "a file that exists",
        (mapping_file,): "one document in plain text",
        (tmp_path,): "one document in plain text",
        (tmp_path / "long.txt",): "at most 1,000,000 characters",
        ("The court", "--text", "The judge"): "one text or one file",
    }.items():
        result = natcat_senses(*arguments)
        assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (1, "", 1)
        assert problem in result.stderr


def test_json_marks_what_comes_from_csi(csi, tagger):
    found = json.loads(CliRunner().invoke(main, ["senses", "The court", "--json"]).stdout)
    assert (found["inventory"], found["non_commercial"]) == ("csi", True)


def test_the_manuals_examples(csi, tagger, tmp_path, monkeypatch):
    page = (Path(__file__).parents[2] / "docs/senses.md").read_text(encoding="utf-8")
    (line,) = re.findall(r"^natcat (.*)", page, re.MULTILINE)
    assert "court.n.04" in CliRunner().invoke(main, shlex.split(line)).stdout

    monkeypatch.chdir(tmp_path)
    Path("domains.csv").write_text(re.findall(r"```\n(sense,domain.*?)```", page, re.DOTALL)[0])
    names = {}
    exec("".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), names)
    assert (names["found"].votes["LAW_AND_CRIME_"], names["domains"]) == (8, ["law", "sport"])

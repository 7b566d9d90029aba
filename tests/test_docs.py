"""Runs each page's Python blocks and `natcat` commands in order, with tiny models for the zoo's."""

import gzip
import json
import re
import shlex
import sys
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest
import tiny_models
from click.testing import CliRunner

from natcat_tf.cli.main import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^(<!-- not run.*\n)?```(\w*)\n((?:.*\n)*?)```", re.MULTILINE)
COMMAND = re.compile(r"^(?:cat (\S+) \| )?natcat (.*)", re.MULTILINE)
TUTORIAL = ROOT / "docs/tutorial.md"
TAKE_A_MODEL = ("classify", "tag", "discover", "adapt", "review", "audit", "export")
TEXTS = [f"{words} {number}" for number in range(6) for words in ("refund my card", "a phone bug")]


def examples(page):
    return [(kind, code) for skip, kind, code in BLOCK.findall(page.read_text()) if not skip]


@pytest.fixture
def sample_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tickets = pd.DataFrame({"body": TEXTS, "team": ["billing", "bug"] * 6})
    tickets.to_csv("tickets.csv", index=False)
    tickets.rename(columns={"body": "Summary"}).to_excel("tickets.xlsx", index=False)
    Path("reviews.csv.gz").write_bytes(gzip.compress("\n".join(["text", *TEXTS]).encode()))
    Path("articles.jsonl").write_text("".join(json.dumps({"text": t}) + "\n" for t in TEXTS))
    Path("headlines.txt").write_text("\n".join(TEXTS))
    Path("short.txt").write_text("billing\nbug\n")
    for name in ("teams.txt", "described.txt"):
        Path(name).write_text("billing: refund or bank\nbug: software\n")


def run(kind, code, names, model):
    if kind == "python":
        exec(code, names)
    for piped, line in COMMAND.findall(code.replace("\\\n", "")):
        arguments = shlex.split(line, comments=True)
        if arguments[0] in TAKE_A_MODEL and "--model" not in arguments:
            arguments += ["--model", model]
        result = CliRunner().invoke(main, arguments, Path(piped).read_text() if piped else None)
        assert result.exit_code == 0, f"natcat {line}\n{result.output}"


@pytest.mark.parametrize("page", [p for p in PAGES if p != TUTORIAL], ids=lambda page: page.name)
def test_examples_run(page, sample_files, tiny_folder, tiny_backbone, tiny_model):
    dual, names = str(tiny_folder("dual", "bert")), {}
    if page.name == "serving.md":  # It exports what the page on adapting saved.
        tiny_model("dual", "bert").with_labels(["billing", "bug"]).save("tickets")
    for kind, code in examples(page):
        code = re.sub(r"(ro)?bert(a?)-natcat", str(tiny_folder("one_pass", "bert")), code)
        code = re.sub(r"(e5|mini)-natcat", dual, code)
        if kind == "toml":
            recipe = code.replace("intfloat/e5-base-v2", str(tiny_backbone("bert")))
            Path("support.toml").write_text(recipe)
        run(kind, code, names, dual)


def follow_the_tutorial(model):
    names = {}
    for kind, code in examples(TUTORIAL):
        run(kind, code, names, model)
    assert names["accuracy"] >= 0.9 and len(names["kept"]) > len(names["news"]) / 2


def test_the_tutorial_runs_on_made_up_news(tiny_model_dir, tmp_path, monkeypatch):
    rows = [
        {"text": f"{line} {number}", "labels": [section]}
        for number in range(60)
        for line, section in zip(tiny_models.CORPUS, [2, 1, 0, 3], strict=False)
    ]
    monkeypatch.setitem(sys.modules, "tfds_builders", SimpleNamespace(read=lambda *_: rows))
    monkeypatch.chdir(tmp_path)
    follow_the_tutorial(str(tiny_model_dir))


@pytest.mark.slow
def test_the_tutorial_keeps_its_promise_on_real_news(real_data, tmp_path, monkeypatch):
    monkeypatch.setenv("NATCAT_DATA", str(real_data))
    monkeypatch.chdir(tmp_path)
    follow_the_tutorial("mini-natcat")


@pytest.mark.parametrize(
    "page", [*PAGES, *ROOT.glob("zoo/*/*/card.md")], ids=lambda page: str(page.relative_to(ROOT))
)
def test_links_lead_somewhere(page):
    prose = BLOCK.sub("", page.read_text())
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", t.lower()).replace(" ", "-") for t in titles]

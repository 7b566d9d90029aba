"""Windows has no tensorflow-text."""

import os
import subprocess
import sys

import pytest

PROGRAM = """
import sys
sys.modules["tensorflow_text"] = None
from natcat_tf import zoo
bert, roberta = (zoo.load(folder).with_labels(["oil", "team"]) for folder in sys.argv[1:])
assert bert.classify("oil prices").label
assert roberta.export("served").is_dir()
"""


def test_what_needs_it_says_so(tiny_model, tmp_path, monkeypatch):
    news = tiny_model("dual", "bert").with_labels(["sports", "business"])
    monkeypatch.setitem(sys.modules, "tensorflow_text", None)
    with pytest.raises(ModuleNotFoundError, match="no build for Windows"):
        news.export(tmp_path / "served")
    assert not (tmp_path / "served/1").exists()


@pytest.mark.slow
def test_the_rest_runs(tiny_folder, tmp_path):
    command = [
        sys.executable,
        "-c",
        PROGRAM,
        tiny_folder("dual", "bert"),
        tiny_folder("dual", "roberta"),
    ]
    subprocess.run(command, cwd=tmp_path, env=os.environ | {"NATCAT_CACHE": "cache"}, check=True)

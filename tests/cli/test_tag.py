import json

import pytest
from click.testing import CliRunner

from natcat_tf.cli.main import main


def tag(*arguments, stdin=None):
    return CliRunner().invoke(main, ["tag", *arguments], input=stdin, catch_exceptions=False)


def test_each_line_gets_the_same_tags_as_in_python(tiny_model_dir, tiny_model):
    arguments = ["-m", tiny_model_dir, "--top-k", "2", "--output-format", "jsonl"]
    result = tag(*arguments, stdin=f"Oil rises\n\n{'long ' * 5000}\n")
    first, blank, long = map(json.loads, result.stdout.splitlines())
    expected = tiny_model("dual", "bert").tag("Oil rises", top_k=2)
    assert [first["predicted_label"], first["predicted_top2"]] == list(expected)
    assert first["predicted_score"] == pytest.approx(max(expected.values()), abs=1e-3)
    assert blank["predicted_label"] is blank["predicted_top2"] is None
    assert (first["predicted_truncated"], long["predicted_truncated"]) == (False, True)
    assert "3 rows" in result.stderr


def test_a_classifier_with_fixed_labels_cannot_tag(tiny_model, tmp_path):
    tiny_model("dual", "bert").with_labels(["sports"]).save(tmp_path / "saved")
    assert "no labels of its own" in tag("Oil rises", "-m", str(tmp_path / "saved")).stderr

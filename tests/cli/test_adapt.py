import re

import pytest
import tiny_models
from click.testing import CliRunner

from natcat_tf import zoo
from natcat_tf.cli.main import main

ANSWERS = ["business", "sports", "film"]
ROWS = [
    (f"{line} {number}", answer)
    for number in range(20)
    for line, answer in zip(tiny_models.CORPUS, ANSWERS, strict=False)
]


@pytest.fixture
def adapt(tmp_path, tiny_model_dir):
    def run(rows, *options):
        table = tmp_path / "tickets.csv"
        table.write_text("Body;Team\n" + "".join(f"{text};{team}\n" for text, team in rows))
        places = [table, "-m", tiny_model_dir, "-o", tmp_path / "out"]
        return CliRunner().invoke(main, ["adapt", *map(str, places), *options])

    return run


def accuracies(result):
    assert result.exit_code == 0, result.output
    return [float(figure) for figure in re.findall(r"([\d.]+)% (?:before|after)", result.stdout)]


def test_answers_name_the_labels_and_give_a_cross_validated_gain(adapt, tmp_path):
    rows = [*ROWS, ("oil prices", "Business."), ("the coach", ""), ("", "film")]
    result = adapt(rows, "--target-column", "team")
    before, after = accuracies(result)
    assert "61 newly answered texts" in result.stdout
    low, high = map(int, re.search(r"between (\S+) and (\S+) points", result.stdout).groups())
    assert low < after - before < high
    assert after > max(before, 90)
    assert zoo.load(tmp_path / "out").labels == sorted(ANSWERS)


def test_non_answers_are_no_labels_and_the_labels_are_listed(adapt, tmp_path):
    rows = [*ROWS, ("oil prices", "N/A"), ("the coach", "-"), ("the bank", "?"), ("a goal", "")]
    result = adapt(rows, "--target-column", "team")
    assert zoo.load(tmp_path / "out").labels == sorted(ANSWERS)
    assert "20  business\n" in result.stderr and "4  (unanswered)" in result.stderr


def test_repeated_rows_do_not_flatter_the_cross_validation(adapt):
    texts = [f"x{a} x{b}" for a in "abcdef" for b in "ghijk"]
    arbitrary = [(text, ANSWERS[row * 7 % 11 % 3]) for row, text in enumerate(texts)]
    assert accuracies(adapt(arbitrary * 30, "--target-column", "team"))[1] < 70


def test_several_answers_make_a_multi_label_classifier(adapt, tmp_path):
    rows = [(text, answer + "|bank" * (answer == "business")) for text, answer in ROWS]
    assert adapt(rows, "--target-column", "2", "--separator", "|").exit_code == 0
    labels = zoo.load(tmp_path / "out").classify(ROWS[0][0]).labels
    assert sorted(labels) == ["bank", "business"]


def test_a_saved_model_is_not_replaced_unasked(adapt, tmp_path):
    assert adapt(ROWS, "-l", "sports", "-l", "film").exit_code == 0
    refused = adapt(ROWS, "-l", "bank", "-l", "film")
    assert (refused.exit_code, "--overwrite" in refused.stderr) == (1, True)
    assert adapt(ROWS, "-l", "bank", "-l", "film", "--overwrite").exit_code == 0
    assert zoo.load(tmp_path / "out").labels == ["bank", "film"]


def test_an_answer_that_is_no_label_is_named(adapt):
    result = adapt(ROWS, "--target-column", "team", "-l", "sports", "-l", "film")
    assert (result.exit_code, "'business'" in result.stderr) == (1, True)

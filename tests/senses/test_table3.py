import tensorflow_datasets as tfds
from click.testing import CliRunner

from natcat_tf.cli.main import main
from natcat_tf.reproduction.pwsd.wsd import Instance, report

# The first five columns are the paper's.
TABLE = """\
SE2 2,282 612 0.686 0.693 0.704 0.636
SE3 1,850 554 0.646 0.673 0.652 0.597
SE07 455 91 0.516 0.407 0.516 0.341
SE13 1,644 740 0.578 0.791 0.580 0.647
SE15 1,022 417 0.619 0.753 0.669 0.698
ALL 7,253 2,414 0.626 0.718 0.641 0.630"""


def rows(output):
    return [" ".join(line.split()) for line in output.split("\n\n")[0].splitlines()[3:]]


def test_every_digit_of_table_3(csi, tmp_path, monkeypatch):
    monkeypatch.setattr(tfds.core.constants, "DATA_DIR", str(tmp_path))
    result = CliRunner().invoke(main, ["reproduce", "pwsd-table3"], catch_exceptions=False)
    assert rows(result.stdout) == TABLE.splitlines()
    assert "+9.2 points" in result.stdout and "it is -1.1" in result.stdout
    assert "not the published" not in result.stdout


def test_the_two_ways_of_counting():
    second_guess = Instance(gold=["b"], kept=["a", "b"], first="a")
    second_gold = Instance(gold=["b", "a"], kept=["c"], first="a")
    unanswered = Instance(gold=["a"], kept=[], first="a")
    output = report({"A": [second_guess, second_gold, unanswered], "B": [unanswered]})
    assert rows(output) == [
        "A 3 2 0.000 0.500 0.500 0.000",
        "B 1 0 - - - -",
        "ALL 4 2 0.000 0.500 0.500 0.000",
    ]
    assert "+50.0 points" in output and "(1.50 a word)" in output and "it is -50.0" in output

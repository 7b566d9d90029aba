import pytest
from click.testing import CliRunner

from natcat_tf.cli.main import main


@pytest.fixture
def data(sample_folder):
    return lambda *words: CliRunner().invoke(main, ["data", *words, "--from", str(sample_folder)])


def rows(result):
    return {line.split()[0]: line.split()[1:] for line in result.stdout.splitlines() if line}


def test_prepare_shows_in_the_list(data):
    assert rows(data("list"))["cateval/comment"] == ["download", "no"]
    (line,) = data("prepare", "cateval/comment").stdout.splitlines()
    assert line.startswith("cateval/comment:0.1.") and line.endswith("test 2 (unofficial)")
    listed = rows(data("list"))
    assert listed["cateval/comment"] == ["download", "test", "2", "(unofficial)"]
    assert listed["natcat_dumps/reddit"] == ["manual", "no"]


def test_stats_count_what_the_tables_count(data, sample_folder):
    (sample_folder / "cateval/sst2/stsa.binary.test").write_text("0 Dull. So dull!\n1 It's fine\n")
    table = rows(data("stats", "natcat/wiki", "cateval/sst2", "wsd/senseval2"))
    assert table["natcat/wiki"] == ["2", "2", "1.0", "1", "2.5", "no"]
    assert table["cateval/sst2"] == ["2", "2", "1.5", "4.0", "2.7", "no"]
    assert table["wsd/senseval2"] == ["2", "3", "4", "2", "no"]


def test_a_misspelt_name_is_refused_before_any_build(data, private_tfds):
    result = data("prepare", "cateval/sst2", "cateval/ag_news")
    assert result.exit_code == 1
    assert "did you mean cateval/agnews?" in result.stderr
    assert not private_tfds.exists()

"""No row is merged, split, dropped or taken for a header in silence."""

import pytest

from natcat_tf.tables import open_table


def cells(path, column=None, **options):
    with open_table(path, {"text": column}, **options) as table:
        return [row.cells for row in table.rows()]


@pytest.mark.parametrize(
    ("name", "content", "column", "expected"),
    [
        (
            "a.tsv",
            'id\ttext\n1\t"So slow\n2\tFine\n3\tMy 15"\n',
            None,
            [["1", '"So slow'], ["2", "Fine"], ["3", 'My 15"']],
        ),
        ("a.tsv", 'id\ttext\n1\t"So\nslow"\n2\tFine\n', None, [["1", "So\nslow"], ["2", "Fine"]]),
        ("a.csv", "n,Issue,\n1,Slow,a\n2,Dear,b\n", "2", [["1", "Slow", "a"], ["2", "Dear", "b"]]),
        ("a.csv", "Notes\nWell, slow\nOh, dear\n", "1", [["Well, slow"], ["Oh, dear"]]),
        ("a.csv", "Guest feedback\nToo slow\nIt is dear\n", None, [["Too slow"], ["It is dear"]]),
        ("a.csv", 'text\n"Fast" is a lie\nFine\n', None, [["Fast is a lie"], ["Fine"]]),
        ("a.csv", 'n, text\n1, "slow, dear"\n', None, [["1", "slow, dear"]]),
        ("a.csv", "Q1,Q2,Comment\nyes,no,Too slow\n", None, [["yes", "no", "Too slow"]]),
        ("a.csv", "n,text,team\n1,Too slow\n", None, [["1", "Too slow", None]]),
        ("no-extension", 'Body\n"Too\nslow"\nFine\n', None, [["Too\nslow"], ["Fine"]]),
        (
            "no-extension",
            "Hi\nNo text, no call\nOh, my",
            None,
            [["Hi"], ["No text, no call"], ["Oh, my"]],
        ),
        ("a.txt", "review\nrefund\n", None, [["review"], ["refund"]]),
    ],
)
def test_rows_are_as_their_writer_meant(save, name, content, column, expected):
    assert cells(save(name, content), column) == expected


@pytest.mark.parametrize(
    ("content", "option", "given", "expected"),
    [
        ("1,I cannot see a text\n2,Slow\n", "--no-header", {"header": False}, 2),
        ("It was slow\nIt was dear\n", "--no-header", {"header": False}, 2),
        ("What did you think?\nIt was dear\n", "--header", {"header": True}, 1),
        ("Our survey of May\nWhy so?\nIt was dear\n", "--header-row", {"header_row": 2}, 1),
        ('n,text\n1,"So slow\n2,Fine\n3,My 15"\n', "--quoting line", {"quoting": "line"}, 3),
        ('n,text\n1,"So slow\n2,Fine\n3,My 15"\n', "--quoting double", {"quoting": "double"}, 1),
        ('n,text\n1,"So slow\n2,Fine\n', "--quoting line", {"quoting": "line"}, 2),
        ("text\n'Tis slow\nThe kids'\n", "--quoting double", {"quoting": "double"}, 2),
        ("n,text\n1,slow, dear\n2,Fine\n", "--join-extra-cells", {"join_extra_cells": True}, 2),
    ],
)
def test_an_unclear_file_names_the_option_that_reads_it(save, content, option, given, expected):
    path = save("a.csv", content)
    with pytest.raises(ValueError, match=option):
        cells(path)
    assert len(cells(path, **given)) == expected


def test_surplus_cells_go_back_into_the_text(save):
    path = save("a.csv", "n,text,team\n1,slow, dear,sales\n")
    assert cells(path, join_extra_cells=True) == [["1", "slow, dear", "sales"]]


def test_a_first_text_that_reads_like_a_name_is_pointed_out(save):
    with open_table(save("a.csv", "Wrong order number\nIt is slow\n"), {"text": None}) as table:
        assert "'Wrong order number'" in table.notes[0] and "--no-header" in table.notes[0]

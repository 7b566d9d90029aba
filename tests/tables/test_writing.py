import csv
import datetime
import decimal
import json

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from natcat_tf.tables import Destination, open_table
from natcat_tf.tables.journal import Journal
from natcat_tf.tables.reading import table_of_texts


def convert(source, name, label="yes"):
    target = Destination(source.with_name(name), overwrite=True)
    with open_table(source, {"text": None}) as table, target.open(table) as write:
        write({"label": str}, ((rows, [[label] for _ in rows]) for rows in table.chunks()))
    return target.path


def cells(path):
    with open_table(path, {"text": None}) as table:
        return [row.cells for row in table.rows()]


def saved(path, text):
    path.write_bytes(text.encode())
    return path


@pytest.mark.parametrize("name", ["b.csv", "b.csv.gz", "b.jsonl", "b.xlsx", "b.parquet"])
@settings(max_examples=15, deadline=None, derandomize=True, database=None)
@given(st.lists(st.text(st.characters(codec="utf-8"), min_size=1), max_size=4))
def test_any_text_comes_out_unchanged(tmp_path_factory, name, texts):
    tricky = ["=1+1", "a\rb\r\nc", "_x0041_ _x005F_", " \x00\x1b ", "#N/A", '"', "<r>x</r>"]
    rows = [["007", text] for text in tricky + texts]
    source = tmp_path_factory.mktemp("any") / "a.csv"
    with source.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([["id", "text"], *rows])
    assert cells(convert(source, name)) == [[*row, "yes"] for row in rows]


def test_csv_keeps_its_delimiter_empty_rows_and_byte_order_mark(tmp_path):
    source = saved(tmp_path / "a.csv", "\ufeffid;text\n007;=1+1\n\n1,50;b\n")
    expected = "\ufeffid;text;label\n007;=1+1;'=x\n;;'=x\n1,50;b;'=x\n"
    assert convert(source, "b.csv", label="=x").read_text("utf-8") == expected


def test_text_from_another_format_cannot_become_a_formula(tmp_path):
    record = {"text": "=cmd()", "@key": " +1+1", "minus": "-3.5", "number": -2}
    source = saved(tmp_path / "a.jsonl", json.dumps(record))
    expected = "text,'@key,minus,number,label\n'=cmd(),' +1+1,-3.5,-2,yes\n"
    assert convert(source, "b.csv").read_text() == expected


def test_xlsx_has_text_cells_and_rounds_no_id(tmp_path):
    source = saved(tmp_path / "a.jsonl", '{"text": "=1+1", "id": 1234567890123456789, "n": 3}')
    row = openpyxl.load_workbook(convert(source, "b.xlsx")).active[2]
    expected = [("=1+1", "s"), ("1234567890123456789", "s"), (3, "n"), ("yes", "s")]
    assert [(cell.value, cell.data_type) for cell in row] == expected


def test_xlsx_refuses_a_cell_that_it_would_cut(tmp_path):
    with pytest.raises(ValueError, match="32,767 characters"):
        convert(saved(tmp_path / "a.txt", "a" * 40_000), "b.xlsx")


def test_a_workbook_keeps_its_dates_and_numbers(tmp_path):
    rows = [["a", datetime.date(2024, 3, 14), 1], ["b", datetime.date(2024, 1, 2), 2.5]]
    book = openpyxl.Workbook()
    for row in [["text", "day", "price"], *rows]:
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    for name in ["b.xlsx", "b.parquet"]:
        assert cells(convert(tmp_path / "a.xlsx", name)) == [[*row, "yes"] for row in rows]


def test_json_lines_pass_through_as_typed(tmp_path):
    source = saved(tmp_path / "a.jsonl", '{"text":"\\ud83d","n":1.10}\n{}\n{"late": [1]}\n')
    assert convert(source, "b.jsonl").read_text().splitlines() == [
        '{"text":"\\ud83d","n":1.10, "label": "yes"}',
        '{"label": "yes"}',
        '{"late": [1], "label": "yes"}',
    ]
    assert cells(convert(source, "b.csv"))[-1] == ["", "", "[1]", "yes"]


def test_parquet_keeps_its_types(tmp_path):
    columns = {
        "text": pa.array(["a", None, "a"]).dictionary_encode(),
        "at": pa.array([1, 2, None], pa.timestamp("ns", "UTC")),
        "price": [decimal.Decimal("1.10")] * 3,
        "tags": [["x"], [], None],
    }
    pq.write_table(pa.table(columns), tmp_path / "a.parquet")
    written = pq.read_table(convert(tmp_path / "a.parquet", "b.parquet"))
    assert written.drop_columns("label").equals(pq.read_table(tmp_path / "a.parquet"))


def test_repeated_and_blank_names_lose_no_value(tmp_path):
    source = saved(tmp_path / "a.csv", ",text,x,x\n1,a,2,3\n")
    record = json.loads(convert(source, "b.jsonl").read_text())
    assert record == {"column_1": "1", "text": "a", "x": "2", "x_4": "3", "label": "yes"}


def test_a_plain_file_gains_no_byte_order_mark(tmp_path):
    source = saved(tmp_path / "a.csv", "id,text\n1,Too slow\n")
    assert convert(source, "b.csv").read_bytes() == b"id,text,label\n1,Too slow,yes\n"


def test_two_runs_cannot_write_one_output(tmp_path):
    target, table = Destination(tmp_path / "a.csv"), table_of_texts(["first"])
    with target.open(table) as write:
        write({"n": int}, [(list(table.rows()), [[1]])])
        with pytest.raises(OSError, match="other run"), target.open(table):
            pass
    assert [path.read_text() for path in tmp_path.iterdir()] == ["text,n\nfirst,1\n"]


def test_the_journal_reuses_only_whole_lines_for_the_same_key_and_texts(tmp_path):
    def run(key, *chunks):
        journal = Journal(tmp_path, [key], lambda texts: [[key + text] for text in texts])
        assert [journal([text]) for text in chunks] == [[[key + text]] for text in chunks]
        return journal.reused

    assert run("k", "a", "b", "c") == 0
    (path,) = tmp_path.iterdir()
    path.write_bytes(path.read_bytes()[:-1])
    assert run("k", "a", "b", "c") == 2
    assert run("other", "a", "b", "c") == 0
    assert run("k", "a", "b", "c") == 3
    assert run("k", "a", "edited", "c") == 1

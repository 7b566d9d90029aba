import bz2
import gzip
import json
import lzma
from compression import zstd

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from natcat_tf.tables import open_table, read_columns
from natcat_tf.tables.table import MAX_CHARACTERS

TEXTS = ["Great café, kind staff", 'The "deluxe" room\nwasn’t clean', "Slow; dear"]
CSV = 'id,text\n01,"Great café, kind staff"\n02,"The ""deluxe"" room\nwasn’t clean"\n'
CSV += '03,"Slow; dear"\n'
SEMICOLONS = CSV.replace(',"', ';"').replace("id,", "id;")
JSONL = "".join(json.dumps({"id": 1, "text": text}) + "\n" for text in TEXTS)


def texts(path, column=None, **options):
    return [row["text"] for row in read_columns(path, {"text": column}, **options)]


SAVED = {
    "plain.csv": CSV,
    "bom.csv": CSV.encode("utf-8-sig"),
    "utf16.csv": CSV.encode("utf-16"),
    "utf16-no-bom.csv": CSV.encode("utf-16-le"),
    "windows.csv": CSV.encode("cp1252"),
    "crlf.csv": CSV.replace('"\n', '"\r\n'),
    "semicolons.csv": SEMICOLONS,
    "spaced.csv": CSV.replace(',"', ', "').replace("id,", "id, "),
    "sep-line.csv": "sep=;\n" + SEMICOLONS,
    "title.csv": "Reviews, March\n\n" + SEMICOLONS,
    "title-like-a-column.csv": "Feedback\n" + CSV,
    "two-cell-title.csv": "Report,March\n\n" + CSV,
    "grouped-header.csv": ",Details\n" + CSV,
    "unnamed-index.csv": "Report\n" + CSV.removeprefix("id"),
    "other-name.CSV": CSV.replace("text", " Review_Text "),
    "empty-rows.csv": CSV.replace("02,", "\n,\n02,") + "\n\n",
    "excel-unicode.txt": SEMICOLONS.replace(';"', '\t"').replace("id;", "id\t").encode("utf-16"),
    "packed.csv.gz": gzip.compress(CSV.encode()),
    "packed.csv.bz2": bz2.compress(CSV.encode("cp1252")),
    "packed.jsonl.xz": lzma.compress(JSONL.encode()),
    "packed.csv.zst": zstd.compress(CSV.encode()),
    "no-extension": JSONL,
    "array.json": json.dumps([{"text": text} for text in TEXTS], indent=2),
    "texts.json": json.dumps(TEXTS),
    "from-an-api.json": json.dumps({"count": 3, "items": [{"body": text} for text in TEXTS]}),
    "from-pandas.json": json.dumps({"text": dict(enumerate(TEXTS))}),
    "from-spark.csv": CSV.replace('""', '\\"'),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_file_reads_the_same_however_it_was_saved(save, name):
    assert texts(save(name, SAVED[name])) == TEXTS


@pytest.mark.parametrize("name", ["sep-line.csv", "title.csv", "grouped-header.csv", "spaced.csv"])
def test_a_pipes_header_is_found_below_a_title_or_among_spaces(pipe, name):
    assert texts(pipe(SAVED[name].encode())) == TEXTS


@pytest.mark.parametrize("name", ["plain.csv", "utf16.csv", "windows.csv", "array.json"])
def test_a_pipe_reads_as_the_file_does_however_it_trickles(save, pipe, name):
    assert texts(pipe(save(name, SAVED[name]).read_bytes(), step=1)) == TEXTS


@pytest.mark.parametrize("rows", [["Good, cheap", "Bad, slow"], ["Good; cheap", "Bad", "a|b"]])
def test_punctuation_in_a_lone_column_is_text(save, rows):
    assert texts(save("one.csv", "\n".join(["text", *rows]))) == rows


def test_a_stray_quote_in_tsv_swallows_no_rows(save):
    assert texts(save("a.tsv", 'id\ttext\n1\t"Never again\n2\tFine\n')) == ['"Never again', "Fine"]


def test_lines_end_only_at_line_breaks(save):
    path = save("a.txt", "Please call, text, or write\r\na\u2028b\x0cc\rlast")
    assert texts(path) == ["Please call, text, or write", "a\u2028b\x0cc", "last"]


def test_columns_are_found_by_role_name_or_number(save):
    path = save("a.csv", "Category,Notes,Body\nbug,n,Crashes\n,m, \n")
    assert list(read_columns(path, {"text": None, "label": None})) == [
        {"text": "Crashes", "label": "bug"},
        {"text": None, "label": None},
    ]
    assert texts(path, "NOTES") == texts(path, "2") == ["n", "m"]
    assert texts(path, "2", header=False) == ["Notes", "n", "m"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "id,subject,words\n1,a,b\n", "1 'id', 2 'subject', 3 'words'"),
        ("a.csv", "id,kind,words\n1,,a\n2,question,b\n3,task,c\n", "1 'id', 2 'kind', 3 'words'"),
        ("a.csv", "comment,review\na,b\n", "1 'comment', 2 'review'"),
        ("a.csv", "It was great\nIt was bad\n", "--no-header"),
        ("a.csv", 'id,text\n1,ok\n2,"open\n3,lost\n', "closed.*line 3"),
        ("a.csv", "id,text\n1,ok\n2,good, cheap\n3,ok\n", "quotes.*line 3"),
        ("a.csv", "text\ncafé\n".encode() + "café\n".encode("cp1252"), "mix of two"),
        ("a.csv", "text\nIt wasn’t clean\n".encode("mac_roman"), "--encoding"),
        ("a.csv", b"", "nothing"),
        ("a.csv.gz", gzip.compress(CSV.encode(), mtime=0)[:-12], "damaged"),
        ("a.jsonl", '{"text": "a"}\n{"text": \n', "JSON object.*line 2"),
        ("a.xlsx", b"PK\x03\x04 cut short", "damaged"),
        ("a.parquet", b"PAR1 cut short", "damaged"),
        ("a.xls", b"\xd0\xcf\x11\xe0", "save it as"),
        ("a.txt", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0", "--encoding"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(save, name, content, cause):
    with pytest.raises((ValueError, OSError), match=cause):
        texts(save(name, content))


def test_an_endless_line_is_refused(save):
    with pytest.raises(ValueError, match=r"at most .* line 1"):
        texts(save("a.txt.gz", gzip.compress(b"a " * MAX_CHARACTERS, 1)))


def test_a_folder_gives_a_row_for_each_text_file(save, tmp_path):
    save("b.txt", "two\nlines")
    save("a/c.md", "café".encode("utf-16"))
    save(".hidden", "no")
    save("photo.png", b"\x89PNG")
    with open_table(tmp_path, {}) as table:
        cells = [row.cells for row in table.rows()]
    assert cells == [["a/c.md", "a", "café"], ["b.txt", ".", "two\nlines"]]
    assert "Left out 1 " in table.notes[0]


def test_a_workbook_is_read_from_the_one_sheet_with_texts(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "a.xlsx"
    book.active.append(["About this file"])
    page = book.create_sheet("March")
    for row in [["Title"], [], ["zip", "Text"], [501, "Fine"]]:
        page.append(row)
    page["A4"].number_format = page["A900"].number_format = "00000"
    book.save(path)
    with open_table(path, {"text": None}) as table:
        assert [row.cells for row in table.rows()] == [["00501", "Fine"]]

    book.copy_worksheet(page).title = "April"
    book.save(path)
    with pytest.raises(ValueError, match=r"--sheet.*April"):
        texts(path)
    assert texts(path, sheet="april") == ["Fine"]


def test_a_nested_value_is_named_by_its_keys(save):
    records = [{"id": 1, "post": {"by": "Ann", "body": "Too slow"}}, {"id": 2, "post": None}]
    path = save("a.jsonl", "\n".join(map(json.dumps, records)))
    for column in (None, "post"):
        with pytest.raises(ValueError, match=r"--column.*'post\.body'"):
            texts(path, column)
    assert texts(path, "post.body") == ["Too slow", None]
    pq.write_table(pa.Table.from_pylist(records), path.with_name("a.parquet"))
    assert texts(path.with_name("a.parquet"), "post.body") == ["Too slow", None]


def test_several_columns_are_one_text(save):
    path = save("a.csv", "subject,id,body\nRefund,1,Paid twice\n,2,Too slow\n,3,\n")
    assert texts(path, ["subject", "body"]) == ["Refund\nPaid twice", "Too slow", None]


def test_a_long_json_array_is_read_across_blocks(save):
    expected = [f"{number} 日本語 ]" * 9 for number in range(9000)]
    path = save("a.json", json.dumps([{"text": text} for text in expected], ensure_ascii=False))
    assert texts(path) == expected


def test_sparks_folder_is_one_table(save, tmp_path):
    for name in ("_SUCCESS", "_temporary/0/part-9.parquet", ".part-0.parquet.crc", "notes.txt"):
        save(name, "no data")
    parts = {"day=a%2Fb": {"text": ["one"]}, "day=c": {"text": ["two"], "late": [7]}}
    for folder, columns in parts.items():
        pq.write_table(pa.table(columns), save(f"{folder}/part-0.snappy.parquet", b""))
    with open_table(tmp_path, {"text": None}) as table:
        assert table.columns == ["text", "late", "day"]
        assert [row.cells for row in table.rows()] == [["one", None, "a/b"], ["two", 7, "c"]]

    save("_delta_log/0.json", "{}")
    with pytest.raises(ValueError, match="Delta"):
        texts(tmp_path)

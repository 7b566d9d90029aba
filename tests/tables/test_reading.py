import bz2
import gzip
import json
import lzma

import openpyxl
import pytest

from natcat_tf.tables import open_table, read_columns, read_label_file
from natcat_tf.tables.table import MAX_CHARACTERS

TEXTS = ["Great café, kind staff", 'The "deluxe" room\nwasn’t clean', "Slow; dear"]
CSV = 'id,text\n01,"Great café, kind staff"\n02,"The ""deluxe"" room\nwasn’t clean"\n'
CSV += '03,"Slow; dear"\n'
SEMICOLONS = CSV.replace(',"', ';"').replace("id,", "id;")
JSONL = "".join(json.dumps({"id": 1, "text": text}) + "\n" for text in TEXTS)


@pytest.fixture
def save(tmp_path):
    def save(name, content):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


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
    "no-extension": JSONL,
}


@pytest.mark.parametrize("name", SAVED)
def test_a_file_reads_the_same_however_it_was_saved(save, name):
    assert texts(save(name, SAVED[name])) == TEXTS


def test_an_accent_far_down_decides_the_encoding(save):
    path = save("late.csv", ("text\n" + "plain words\n" * 30_000 + "naïve\n").encode("cp1252"))
    assert texts(path)[-1] == "naïve"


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
        ("a.csv", "text\nПривет\n".encode("cp1251"), "--encoding"),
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


def test_a_named_encoding_is_used(save):
    path = save("a.txt", "Привет".encode("cp1251"))
    assert texts(path, encoding="cp1251") == ["Привет"]
    with pytest.raises(ValueError, match="klingon"):
        texts(path, encoding="klingon")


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


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "\ufeffbilling: invoices, refunds\r\n\r\nnews, 10:30 \r\n"),
        ("a.txt", "billing\tinvoices, refunds\nnews, 10:30"),
        ("a.csv", "Name;Description\nbilling;invoices, refunds\nnews, 10:30;\n"),
        ("a.json", '{"billing": "invoices, refunds", "news, 10:30": ""}'),
    ],
)
def test_labels_come_with_optional_descriptions(save, name, content):
    expected = [("billing", "invoices, refunds"), ("news, 10:30", "news, 10:30")]
    assert read_label_file(save(name, content)) == expected

import zipfile

import openpyxl
import pytest
from openpyxl.chart import BarChart, Reference
from openpyxl.comments import Comment
from openpyxl.styles import Font
from openpyxl.worksheet.table import Table

from natcat_tf.tables import Destination, open_table, read_columns, whole_workbook

SHEET = "xl/worksheets/sheet2.xml"
ADDED = {"label": str, "score": float, "cut": bool}


@pytest.fixture
def workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = "=SUM(Tickets!B4:B6)"
    page = book.create_sheet("Tickets")
    rows = [["Slow", 2, "=B4*2"], [], ["Dear", 0.5, "=B6*2"]]
    for row in [["March"], [], ["text", "hours", "cost"], *rows]:
        page.append(row)
    page["A4"].hyperlink, page["A4"].comment = "https://example.org/1", Comment("Call", "Ann")
    page["C3"].font, page["B6"].number_format = Font(bold=True), "0%"
    page.freeze_panes, page.column_dimensions["A"].width = "A4", 40
    page.add_table(Table(displayName="Tickets", ref="A3:C6"))
    chart = BarChart()
    chart.add_data(Reference(page, 2, 3, 2, 6))
    page.add_chart(chart, "H2")
    book.save(tmp_path / "a.xlsx")
    return tmp_path / "a.xlsx"


def convert(source, name="b.xlsx", **options):
    target = Destination(source.with_name(name), **options)
    with open_table(source, {"text": None}) as table, target.open(table) as write:
        write(ADDED, ((rows, [["=bug", 0.25, False] for _ in rows]) for rows in table.chunks()))
    return target.path


def parts(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def repack(path, content):
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in content.items():
            archive.writestr(name, data)


def test_a_workbook_comes_back_whole_with_new_columns(workbook):
    before, after = parts(workbook), parts(output := convert(workbook))
    assert before.keys() == after.keys()
    assert {name for name in before if before[name] != after[name]} == {
        SHEET,
        "xl/tables/table1.xml",
    }
    page = openpyxl.load_workbook(output)["Tickets"]
    assert list(page.values) == [
        ("March", *[None] * 5),
        (None,) * 6,
        ("text", "hours", "cost", "label", "score", "cut"),
        ("Slow", 2, "=B4*2", "=bug", 0.25, False),
        (None,) * 6,
        ("Dear", 0.5, "=B6*2", "=bug", 0.25, False),
    ]
    assert (page["C4"].data_type, page["D4"].data_type) == ("f", "s")
    assert (page["A4"].hyperlink.target, page["A4"].comment.text) == (
        "https://example.org/1",
        "Call",
    )
    assert (page["B6"].number_format, page["F3"].font.bold, page.freeze_panes) == ("0%", True, "A4")
    listing = page.tables["Tickets"]
    assert (listing.ref, listing.column_names[3:]) == ("A3:F6", list(ADDED))


def test_a_formula_with_no_saved_value_is_not_lost_in_another_format(workbook):
    assert "Slow,2,'=B4*2," in convert(workbook, "b.csv").read_text()
    assert [row["text"] for row in read_columns(workbook, {"text": "cost"})] == [None, None]


@pytest.mark.parametrize("cause", ["GiB in all", "signature", "macros"])
def test_what_cannot_be_kept_is_named_and_values_only_goes_ahead(workbook, monkeypatch, cause):
    content = parts(workbook)
    if cause == "signature":
        content["_xmlsignatures/sig1.xml"] = b"<a/>"
    elif cause == "macros":
        types = content["[Content_Types].xml"]
        content["[Content_Types].xml"] = types.replace(b"sheet.main", b"sheet.macroEnabled.main")
    else:
        monkeypatch.setattr(whole_workbook, "MAX_PART", 100)
    repack(workbook, content)
    with pytest.raises(ValueError, match=f"{cause}.*--values-only"):
        convert(workbook)
    (page,) = openpyxl.load_workbook(convert(workbook, values_only=True))
    assert [cell.value for cell in page[1]] == ["text", "hours", "cost", *ADDED]
    if cause == "macros":
        assert parts(convert(workbook, "b.xlsm")).keys() == content.keys()


@pytest.mark.parametrize(
    ("saved", "expected"),
    [
        ("<t>a_x005F_x1200_b</t>", "a_x1200_b"),
        ("<t>_xD83D__xDE00_</t>", "😀"),
        ("<t>a_x000D_b_x005F_x005F_</t>", "a\rb_x005F_"),
        ("<r><t>山</t></r><r><t>田</t></r><rPh><t>ヤマダ</t></rPh>", "山田"),
    ],
)
def test_a_shared_string_is_unescaped_once(tmp_path, saved, expected):
    openpyxl.Workbook().save(path := tmp_path / "a.xlsx")
    content, links = parts(path), "xl/_rels/workbook.xml.rels"
    link = b'<Relationship Id="s" Type="x/sharedStrings" Target="strings.xml"/></Relationships>'
    cells = "".join(f'<row><c t="s"><v>{number}</v></c></row>' for number in range(2))
    content |= {
        links: content[links].replace(b"</Relationships>", link),
        "xl/strings.xml": f"<sst><si><t>text</t></si><si>{saved}</si></sst>",
        "xl/worksheets/sheet1.xml": f"<worksheet><sheetData>{cells}</sheetData></worksheet>",
    }
    repack(path, content)
    for file in (path, convert(path)):
        assert list(read_columns(file, {"text": None})) == [{"text": expected}]

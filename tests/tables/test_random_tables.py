"""Whatever the csv module, pandas or openpyxl writes comes back cell for cell."""

import csv
import io
import itertools
import os
import random
import re
import types

import openpyxl
import pandas as pd
import pytest

from natcat_tf.tables import open_table
from natcat_tf.tables.table import as_text

TABLES = int(os.environ.get("NATCAT_RANDOM_TABLES", "600"))
WORDS = "I was charged twice the app crashes where is my invoice please send a text review".split()  # noqa: SIM905
AWKWARD = [
    *("well,", "a,b", "so;", "x;y", "a|b", "\t", "\n", "\r\n", "\n\n", "  ", "#", "=1+1", "N/A"),
    *('"', '"great"', '27"', '""', "it's", "'tis", "'so'", "C:\\temp", '\\"', "{x}", "[1]"),
]
WESTERN = ["José", "café", "wasn’t", "“so”", "£20", "Müller", "–"]
JAPANESE, CHINESE, RUSSIAN = (
    ["山田", "アプリが落ちます"],
    ["王伟", "应用程序崩溃了"],
    ["Привет", "заказ"],
)
ANY = [*WESTERN, *JAPANESE, *CHINESE, *RUSSIAN, "😀", "\u2028"]
ENCODINGS = {
    **dict.fromkeys(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32"], ANY),
    "ascii": [],
    "cp1252": WESTERN,
    "cp932": JAPANESE,
    "gbk": CHINESE,
    "cp1251": RUSSIAN,
}
TEXT_NAMES = ["text", "Body", "Summary", "Customer complaint", "What went wrong?", "notes"]
OTHER_NAMES = ["id", "Created", "team", "amount, net", "Name", "col 7", "x"]


def random_table(rng, foreign):
    """Its header, its rows, and the index of its text column."""
    kinds = [WORDS] * rng.choice([2, 8]) + [AWKWARD] * rng.randint(0, 1) + [foreign or WORDS]

    def sentence(_):
        return " ".join(rng.choice(rng.choice(kinds)) for _ in range(rng.randint(1, 12)))

    fillers = [
        sentence,
        lambda row: f"{row:03}",
        lambda row: f"2024-03-{row % 28 + 1:02}",
        lambda _: f"{rng.randrange(99)}{rng.choice('.,')}50",
        lambda _: rng.choice(["billing", "bug", "", "N/A"]),
    ]
    columns = [(name, rng.choice(fillers)) for name in rng.sample(OTHER_NAMES, rng.randint(0, 4))]
    columns.insert(at := rng.randint(0, len(columns)), (rng.choice(TEXT_NAMES), sentence))
    rows = [[fill(row) for _, fill in columns] for row in range(rng.choice([1, 2, 3, 8, 30, 150]))]
    rows[-1][at] += "."  # A sheet does not show blank rows at its end.
    return [name for name, _ in columns], rows, at


def written(rng, names, rows, encoding):
    """A file's suffix and bytes, and how it is laid out. `names` is None for no header."""
    writer = rng.choice(["csv"] * 5 + ["pandas"] * 3 + ["openpyxl"] + ["other"] * bool(names))
    frame, file = pd.DataFrame(rows, columns=names), io.BytesIO()
    if writer == "other":
        suffix = rng.choice([".json", ".jsonl", ".parquet"])
        if suffix == ".parquet":
            return suffix, frame.to_parquet(), {}
        how = {"lines": True} if suffix == ".jsonl" else {"indent": rng.choice([0, 2])}
        text = frame.to_json(orient="records", force_ascii=rng.random() < 0.3, **how)
        return suffix, text.encode(encoding), {}
    if writer == "openpyxl":
        book = openpyxl.Workbook()
        for row in [names] * bool(names) + rows:
            book.active.append(row)
        for cell in itertools.chain.from_iterable(book.active):
            cell.data_type = "s"
        book.save(file)
        return ".xlsx", file.getvalue(), {}

    delimiter, text = rng.choice(",,;\t|"), io.StringIO(newline="")
    quoting = rng.choice(["double"] * 8 + ["backslash", "single"])
    dialect = {
        "quoting": rng.choice([csv.QUOTE_MINIMAL] * 2 + [csv.QUOTE_ALL]),
        "lineterminator": rng.choice(["\n", "\r\n"]),
        "quotechar": "'" if quoting == "single" else '"',
        "doublequote": quoting != "backslash",
        "escapechar": "\\" if quoting == "backslash" else None,
    }
    if quoting == "single" and any(cell[:1] == '"' for row in rows for cell in row):
        dialect["quoting"] = csv.QUOTE_ALL  # Or it may be a file typed by hand, read as Excel does.
    if writer == "csv":
        csv.writer(text, delimiter=delimiter, **dialect).writerows([names] * bool(names) + rows)
    else:
        frame.to_csv(text, sep=delimiter, index=False, header=bool(names), **dialect)
    layout = {"delimiter": delimiter if len(rows[0]) > 1 else "none", "quoting": quoting}
    return ".tsv" if delimiter == "\t" else ".csv", text.getvalue().encode(encoding), layout


def random_file(seed):
    """A file, the options that its user would give at first, those that are true, and its cells."""
    rng = random.Random(seed)
    encoding = rng.choice(["utf-8"] * 4 + list(ENCODINGS))
    names, rows, at = random_table(rng, ENCODINGS[encoding])
    names = names if rng.random() < 0.85 else None
    suffix, data, truth = written(rng, names, rows, encoding)
    column = names[at] if names and rng.random() < 0.8 else str(at + 1)
    return types.SimpleNamespace(
        name=f"a{suffix}",
        data=data,
        is_piped=rng.random() < 0.4,
        wanted={"text": None if column in ("text", "Body") else column},
        truth=truth | {"encoding": encoding, "header": bool(names)},
        names=names,
        rows=rows,
    )


@pytest.fixture
def read(save, pipe):
    def read(file, options):
        path = pipe(file.data) if file.is_piped else save(file.name, file.data)
        with open_table(path, file.wanted, **options) as table:
            return table, [[as_text(cell) for cell in row.cells] for row in table.rows()]

    return read


def test_every_cell_comes_back_or_a_message_names_the_option_that_reads_it(read):
    asked = set()
    for seed in range(TABLES):
        file = random_file(seed)
        options, table = {} if file.names else {"header": False}, None
        while not table:
            try:
                table, found = read(file, options)
            except ValueError as error:
                named = set(re.findall(r"--(\w+)", str(error))) & file.truth.keys() - options.keys()
                assert named, f"seed {seed}"
                options |= {option: file.truth[option] for option in named}
                asked.add(seed)
        if file.name == "a.xlsx":  # A sheet does not show a blank last column.
            found = [row + [""] * (len(file.rows[0]) - len(row)) for row in found]
        assert found == file.rows, f"seed {seed}"
        assert not file.names or table.columns == file.names, f"seed {seed}"
    print(f"{len(asked)} of {TABLES:,} tables got a message")
    assert len(asked) < 0.02 * TABLES


def test_no_row_is_taken_for_a_header_in_silence(read):
    files = [file for file in map(random_file, range(TABLES)) if not file.names]
    # A first cell that is only "text" or "review" is a header to any reader.
    for file in (file for file in files if not {"text", "review"} & set(file.rows[0])):
        try:
            notes = " ".join(read(file, {})[0].notes)
        except ValueError as error:
            assert " --" in str(error), file
        else:
            assert re.search("--no-header|Took row", notes), file

import json

import pytest

from natcat_tf.tables import open_table
from natcat_tf.tables.source import BLOCK


def texts(path, **options):
    with open_table(path, {"text": None}, **options) as table:
        return [row.text(len(table.columns) - 1) for row in table.rows()]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("last", ["José", "so it says”", "café"])
def test_an_accent_far_down_a_file_or_pipe_is_kept(save, pipe, encoding, last):
    expected = ["plain words"] * 25_000 + [last]
    lines = "\n".join(expected).encode(encoding)
    records = "\n".join(json.dumps({"text": t}, ensure_ascii=False) for t in expected[-900:])
    assert texts(save("a.csv", b"text\n" + lines)) == expected
    assert texts(pipe(lines), live=True) == expected
    assert texts(pipe(records.encode(encoding), step=7), live=True) == expected[-900:]


@pytest.mark.parametrize("shift", range(3))
def test_utf8_is_utf8_wherever_a_block_cuts_it(save, shift):
    text = "a" * shift + "語" * BLOCK
    assert texts(save("a.txt", text)) == [text]


@pytest.mark.parametrize("count", [1, 1000])
@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        *(("cp1252", word) for word in ["José", "£", "€", "wasn’t", "Ça va", "a – b", "Größe"]),
        ("shift_jis", "田中"),
        ("shift_jis", "アプリが落ちます"),
        ("gbk", "张三"),
        ("big5", "應用程式當機了"),
        ("euc_kr", "김민수"),
        ("cp1251", "Иван"),
        ("cp1253", "Καλημέρα"),
        ("cp1250", "Zażółć gęślą jaźń, proszę o zwrot pieniędzy"),
    ],
)
def test_a_few_foreign_words_among_english_are_read_rightly(save, encoding, words, count):
    expected = [f"{words} {number} was charged twice" for number in range(count)]
    assert texts(save("a.txt", "\n".join(expected).encode(encoding))) == expected


def test_prices_in_pounds_are_no_other_script(save):
    expected = [f"I paid £{number}.50" for number in range(300)]
    assert texts(save("a.txt", "\n".join(expected).encode("cp1252"))) == expected


def test_a_guess_is_named_and_a_named_encoding_is_used(save):
    path = save("a.txt", "Łódź".encode("cp1250"))
    with open_table(path, {}) as table:
        assert "--encoding" in table.notes[0]
    assert texts(path, encoding="cp1250") == ["Łódź"]
    with pytest.raises(ValueError, match="klingon"):
        texts(path, encoding="klingon")

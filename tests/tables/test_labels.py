import pytest

from natcat_tf.tables import read_answers, read_label_file
from natcat_tf.tables.label_file import label_lines


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "\ufeffbilling: invoices, refunds\r\n\r\nnews, 10:30 \r\n"),
        ("a.txt", "billing\tinvoices, refunds\nnews, 10:30"),
        ("a.csv", "Name;Description\nbilling;invoices, refunds\nnews, 10:30;\n"),
        ("a.csv", 'label,definition\nbilling,"invoices, refunds"\n"news, 10:30",\n'),
        ("a.csv", 'Our teams\n\nTeam,Meaning\nbilling,invoices, refunds\n"news, 10:30",\n'),
        ("a.csv", 'id,Category,What it covers\n1,billing,"invoices, refunds"\n2,"news, 10:30",\n'),
        ("a.csv", 'billing,"invoices, refunds"\n"news, 10:30",\n'),
        ("a.json", '{"billing": "invoices, refunds", "news, 10:30": ""}'),
        ("a.json", '[{"name": "billing", "about": "invoices, refunds"}, {"name": "news, 10:30"}]'),
    ],
)
def test_labels_come_with_optional_descriptions(save, name, content):
    expected = [("billing", "invoices, refunds"), ("news, 10:30", "news, 10:30")]
    assert read_label_file(save(name, content)) == expected


@pytest.mark.parametrize("header", ["", "label\n", "Team\n", "Category name\n"])
def test_a_column_of_labels_needs_no_header(save, header):
    assert read_label_file(save("a.csv", f"{header}sales\nbug\n")) == [("sales",) * 2, ("bug",) * 2]


@pytest.mark.parametrize("content", ["sales,bug,other\n", "sales,bug\n", 'a,"open\nb,c\n'])
def test_unclear_labels_are_refused_without_advice_on_the_inputs_options(save, content):
    with pytest.raises(ValueError, match="one label a row") as refusal:
        read_label_file(save("a.csv", content))
    assert "--" not in str(refusal.value)


def test_non_answers_are_unanswered_unless_named_as_labels(save):
    given = ["bug", "none", "N/A", "n/a", "#N/A", "-", "—", "?", "??", " ", "NULL"]
    path = save("a.csv", "text,label\n" + "".join(f"Too slow,{each}\n" for each in given))
    found = read_answers(path, None)
    assert (found.labels, found.answers[2:]) == (["bug", "none"], [set()] * 9)
    named = read_answers(path, ["bug", "none", "N/A"], separator="/")
    assert named.answers[2:6] == [{"N/A"}, {"N/A"}, set(), set()]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "billing\n  refund: money back\n  cards\n    lost\nbug\n"),
        ("a.txt", "\ufeffbilling:\r\n\trefund\tmoney back\r\n\r\n\tcards\r\n\t\tlost\r\n bug"),
        ("a.txt", "  - billing\n      - refund: money back\n     - cards\n        * lost\n  - bug"),
        ("a.json", '{"billing": {"refund": "money back", "cards": ["lost"]}, "bug": []}'),
    ],
)
def test_indented_labels_are_in_groups(save, name, content):
    billing = [("refund", "money back"), ("cards", [("lost", "lost")])]
    assert read_label_file(save(name, content)) == [("billing", billing), ("bug", "bug")]


@pytest.mark.parametrize("content", ["sales\n bug\n", "    sales\n    bug\n", "\tsales\nbug"])
def test_stray_spaces_make_no_group(save, content):
    assert read_label_file(save("a.txt", content)) == [("sales",) * 2, ("bug",) * 2]


def test_groups_are_written_as_they_are_read(save):
    labels, ancestors = {"a": "a", "b": "words", "c": "c"}, {"a": ("x", "y"), "c": ("x",)}
    assert label_lines(labels, ancestors) == "x\n  y\n    a\n  c\nb: words\n"

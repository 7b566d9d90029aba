import gzip
import mailbox
from email.message import EmailMessage

import pytest

from natcat_tf.tables import open_table, read_columns

SUBJECT = "Remboursement demandé, à nouveau, pour la même facture d’août, déjà réglée"
BODY = "José was charged twice.\nFrom now on I’ll pay in cash."
HTML = (
    "<html><head><style>p {color: red}</style></head><body><!-- hidden -->"
    "<div>Jos&eacute; was <b>charged</b> twice.<br>From now on I’ll pay in cash.</div></body>"
)


def message(body=BODY, **how):
    mail = EmailMessage()
    mail["From"], mail["To"], mail["Subject"] = "Zoë <zoe@example.org>", "a@example.org", SUBJECT
    mail.set_content(body, **how)
    return mail


def messages():
    for encoding in ("base64", "quoted-printable", "8bit"):
        for charset in ("utf-8", "windows-1252"):
            yield message(cte=encoding, charset=charset)
    yield message(HTML, subtype="html", cte="base64")
    both = message()
    both.add_alternative(HTML, subtype="html")
    both.add_attachment(b"%PDF", "application", "pdf", filename="bill.pdf")
    both.add_attachment("Terms of sale", filename="terms.txt")
    both.add_attachment(message("An older mail"))
    yield both


EXPECTED = [f"{SUBJECT}\n\n{BODY}"] * 8


def texts(path):
    return [row["text"] for row in read_columns(path, {"text": None})]


@pytest.mark.parametrize("name", ["{}.eml", "inbox/{}.EML", "{}", "cur/170{}.M1P2.host:2,S"])
def test_a_folder_of_mail_gives_subjects_and_bodies(save, tmp_path, name):
    for number, mail in enumerate(messages()):
        save(name.format(number), mail.as_bytes().replace(b"\n", b"\r\n" if number % 2 else b"\n"))
    assert texts(tmp_path) == EXPECTED


def test_an_mbox_gives_the_same_from_a_file_or_a_pipe(save, tmp_path, pipe):
    box = mailbox.mbox(path := tmp_path / "Inbox")
    for mail in messages():
        box.add(mail)
    box.close()
    packed = save("a.mbox.gz", gzip.compress(path.read_bytes().replace(b"\n", b"\r")))
    assert texts(path) == texts(packed) == texts(pipe(path.read_bytes())) == EXPECTED
    with open_table(path, {}) as table:
        first = dict(zip(table.columns, next(table.rows()).cells, strict=True))
    assert (first["from"], first["subject"]) == ("Zoë <zoe@example.org>", SUBJECT)


@pytest.mark.parametrize(
    ("headers", "body", "expected"),
    [
        (b"Content-Type: text/plain; charset=no-such", "café".encode(), "café"),
        (b"Content-Type: text/plain; charset=iso-8859-1", "I’ll".encode("cp1252"), "I’ll"),
        (b"Content-Type: text/plain; charset=utf-8", b"caf\xe9", "caf\ufffd"),
        ("Subject: café".encode(), b"", "café"),
        (b"Subject: =?utf-8?b?A?=", b"Hello", "=?utf-8?b?A?=\n\nHello"),
        (b"Content-Type: text/html", b"", None),
        (b"Content-Type: image/png", b"\x89PNG", None),
    ],
)
def test_a_careless_message_gives_what_can_be_read(save, headers, body, expected):
    assert texts(save("a.eml", b"From: a@example.org\n%b\n\n%b" % (headers, body))) == [expected]

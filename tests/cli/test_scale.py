"""What docs/files.md says of memory and of mail. Run with -s for the figures."""

import csv
import html
import mailbox
import os
import random
import subprocess
import sys
from email.mime.multipart import MIMEMultipart
from email.mime.text import MIMEText
from pathlib import Path

import pandas as pd
import pytest

pytestmark = pytest.mark.slow

FAKE = [
    sys.executable,
    Path(__file__).with_name("fake_natcat.py"),
    "classify",
    "-l",
    "a",
    "-l",
    "b",
]
TOPICS = ["world", "sports", "business", "science technology"]
OUTPUTS = {
    **{name: name for name in ["csv", "csv.gz", "tsv", "jsonl", "parquet", "xlsx"]},
    "json": "jsonl",
    "txt": "csv",
    "mbox": "csv",
    "mail": "csv",
    "spark": "parquet",
}


def as_mail(number, text):
    """By turns base64, quoted-printable, HTML, and both of those with an attachment."""
    subject, _, body = text.partition("\t")
    plain = MIMEText(body, "plain", "iso-8859-1" if number % 4 == 1 else "utf-8")
    page = MIMEText(f"<style>p {{margin: 0}}</style><p>{html.escape(body)}</p>", "html", "utf-8")
    mail = page if number % 4 == 2 else plain
    if number % 4 == 3:
        terms = MIMEText("Terms of sale")
        terms.add_header("Content-Disposition", "attachment", filename="terms.txt")
        mail = MIMEMultipart(
            "mixed", "m", [MIMEMultipart("alternative", "a", [plain, page]), terms]
        )
    mail["From"], mail["To"], mail["Subject"] = "desk@example.org", "all@example.org", subject
    return mail


def write(folder, format, texts):
    path, frame = folder / f"{len(texts)}.{format}", pd.DataFrame({"text": texts}).reset_index()
    match format:
        case "csv" | "csv.gz" | "tsv":
            frame.to_csv(path, sep="\t" if format == "tsv" else ",", index=False)
        case "json" | "jsonl":
            frame.to_json(path, orient="records", lines=format == "jsonl")
        case "parquet":
            frame.to_parquet(path)
        case "spark":
            frame.assign(part=frame.index % 8).to_parquet(path, partition_cols=["part"])
        case "xlsx":
            frame.to_excel(path, index=False)
        case "txt":
            path.write_text("\n".join(texts))
        case "mbox":
            box = mailbox.mbox(path)
            for number, text in enumerate(texts):
                box.add(as_mail(number, text))
            box.close()
        case "mail":
            path.mkdir()
            for number, text in enumerate(texts):
                (path / f"{number:06}.eml").write_bytes(as_mail(number, text).as_bytes())
    return path


@pytest.mark.parametrize("format", OUTPUTS)
def test_ten_times_the_rows_take_hardly_more_memory(tmp_path, peak_memory, format):
    def peak(count):
        texts = [f"Ticket {n}\tIt is late, {os.urandom(60).hex(' ', 3)}" for n in range(count)]
        output = tmp_path / f"out-{count}.{OUTPUTS[format]}"
        return peak_memory([*FAKE, write(tmp_path, format, texts), "-o", output, "--values-only"])

    small, large = peak(10_000), peak(100_000)
    print(f"\n{format}: {small >> 10} MiB, then {large >> 10} MiB: {large / small:.2f}")
    assert large < 1.2 * small


@pytest.fixture(scope="module")
def news(real_data):
    with (real_data / "cateval/agnews/test.csv").open(newline="") as file:
        rows = random.Random(0).sample(list(csv.reader(file)), 2000)
    return [TOPICS[int(row[0]) - 1] for row in rows], ["\t".join(row[1:]) for row in rows]


def accuracy(path, topics):
    labels = [part for topic in TOPICS for part in ("-l", topic)]
    command = [Path(sys.executable).with_name("natcat"), "classify", "-m", "mini-natcat", *labels]
    subprocess.run([*command, path, "-o", output := f"{path}.out.csv"], check=True)
    return (pd.read_csv(output).predicted_label == topics).mean()


def test_news_as_mail_scores_as_plain_news_does(tmp_path, news):
    topics, texts = news
    as_text, as_mime = (accuracy(write(tmp_path, each, texts), topics) for each in ("txt", "mail"))
    print(f"\nAccuracy: {as_text:.1%} as text, {as_mime:.1%} as mail")
    assert abs(as_text - as_mime) < 0.02

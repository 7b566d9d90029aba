"""Makes the workload from real datasets."""

import itertools

import msgspec
import numpy as np

from benchmarks import workload
from benchmarks.cutting import cut, vocabularies
from benchmarks.workload import LONG_TOKEN_LIMIT, TOKEN_LIMIT, TYPICAL, Texts, Workload
from natcat_tf.evaluation.cateval import first_by_hash
from natcat_tf.storage import catalogue
from natcat_tf.storage.names import CATEGORIES
from natcat_tf.text.wording import plain_label

TEXTS = 2000
CALIBRATION_TEXTS = 300  # As sentence-transformers takes.


def gather() -> None:
    if workload.FILE.exists():
        return
    import tfds_builders

    def read(name: str, split: str, count: int) -> list[str]:
        rows = tfds_builders.examples(tfds_builders.prepare(name), split)
        return [row["text"] for row in first_by_hash(itertools.islice(rows, 10_000), count)]

    posts = [
        post
        for post in read("cateval/20newsgroups", "test", TEXTS)
        if len(post.split()) >= LONG_TOKEN_LIMIT
    ]
    # A Yahoo Answers text starts with its title, which is a question.
    titles = [
        text[: text.index("?") + 1]
        for text in read("cateval/yahoo", "test", TEXTS)
        if "?" in text[:120]
    ]
    dbpedia = list(tfds_builders.prepare("cateval/dbpedia").info.features["labels"].names)
    categories = _categories()
    made = Workload(
        texts={
            "titles": _texts(titles, TOKEN_LIMIT),
            "paragraphs": _texts(read("cateval/dbpedia", "test", TEXTS), TOKEN_LIMIT),
            "posts": _texts(posts, LONG_TOKEN_LIMIT),
        },
        labels={2: dbpedia[:2], 14: dbpedia, 150: categories[:150], 5000: categories[:5000]},
        calibration=cut(read("natcat/reddit", "train", CALIBRATION_TEXTS), TOKEN_LIMIT),
    )
    workload.FILE.parent.mkdir(parents=True, exist_ok=True)
    partial = workload.FILE.with_suffix(".partial")
    partial.write_bytes(msgspec.json.encode(made))
    partial.replace(workload.FILE)


def _categories() -> list[str]:
    lines = (catalogue.find("e5-natcat/1") / CATEGORIES).read_text(encoding="utf-8").splitlines()
    return list(dict.fromkeys(plain_label(line.split("\t")[0]) for line in lines))


def _texts(strings: list[str], limit: int) -> Texts:
    strings = list(dict.fromkeys(cut(strings, limit)))  # A repeat would cost our engine nothing.
    lengths = np.array(
        [
            [len(tokens) for tokens in one.encode_batch(strings, add_special_tokens=False)]
            for one in vocabularies()
        ]
    )
    oddness = np.abs(lengths - lengths.mean(axis=1, keepdims=True)).max(axis=0)
    order = list(dict.fromkeys([*oddness.argsort(kind="stable")[:TYPICAL], *range(len(strings))]))
    return Texts([strings[row] for row in order], lengths[0, order].tolist())

"""What comes out of each format, and what is refused."""

import codecs

import pytest
import tensorflow_datasets as tfds

import tfds_builders
from tfds_builders import text_files
from tfds_builders.cateval import newsgroups, zhang
from tfds_builders.sources import EmptyDatasetError, MalformedFileError, MissingFileError


def labelled(name, folder, split="test"):
    dataset = tfds_builders.prepare(name, folder)
    names = dataset.info.features["labels"].names
    rows = tfds_builders.examples(dataset, split)
    return sorted((row["text"], [names[index] for index in row["labels"]]) for row in rows)


@pytest.mark.parametrize(
    ("name", "text", "labels"),
    [
        ("cateval/agnews", "test café test café", ["sports"]),
        ("cateval/20newsgroups", "test\nDéjà vu", ["space orbit moon earth sky solar"]),
        ("cateval/emotion", "test.", ["no emotion"]),
        ("cateval/sst2", "dull test", ["Negative"]),
        ("cateval/comment", "What a dunk", ["player praise", "play"]),
        ("cateval/situation", "test!", ["water supply", "medical assistance"]),
        ("reuters/r52", "test tariff", ["trade"]),
    ],
)
def test_texts_keep_their_labels(sample_folder, name, text, labels):
    assert (text, labels) in labelled(name, sample_folder)


def test_nytimes_splits_share_out_the_articles_that_have_a_class(sample_folder):
    splits = [labelled("cateval/nytimes", sample_folder, s) for s in ("test", "dev", "train")]
    assert sorted(row for split in splits for row in split) == [
        (f"Story {number}\nIt rained.\nThen it stopped.", [label])
        for number, label in enumerate(["international", "usa", "mid atlantic", "golf"])
    ]
    month = sample_folder / "cateval/nytimes/data/1987/01.tgz"
    month.rename(month.with_name("02.tgz"))
    assert labelled("cateval/nytimes", sample_folder) == splits[0]


def test_yahoo_takes_the_half_seen_files(sample_folder):
    (sample_folder / "cateval/yahoo/train_pu_half_v1.txt").write_text("5\tWho won?\n")
    assert labelled("cateval/yahoo", sample_folder, "train_v1") == [("Who won?", ["sports"])]


def test_read_gives_what_tfds_gives(sample_folder):
    dataset = tfds_builders.prepare("natcat/all", sample_folder)
    rows = list(tfds_builders.examples(dataset, "train"))
    loaded = tfds.as_numpy(dataset.as_dataset(split="train"))
    assert [row["text"] for row in rows] == [row["text"].decode() for row in loaded]
    assert {
        "text": "Oolong on stackexchange",
        "categories": ["tea"],
        "negatives": [f"wrong {number}" for number in range(7)],
        "source": "stackexchange",
    } in rows


def test_a_wsd_document_is_parallel_lists(sample_folder):
    assert next(tfds_builders.read("wsd/senseval2", "test", sample_folder)) == {
        "id": "d0",
        "sentences": [0, 0, 1],
        "words": ["The", "banks", "Run"],
        "lemmas": ["the", "bank", "run"],
        "pos": ["DET", "NOUN", "VERB"],
        "instance_ids": ["", "d0.s0.t0", "d0.s1.t0"],
        "senses": ["", "bank%1 bank%2", "run%1"],
    }


def test_escapes_are_undone():
    assert zhang.unescape(r"caf\u00e9\n\"hot\" metal\rock") == 'café\n"hot" metal\\rock'
    assert zhang.unescape_news(r"a \$5 social\network") == "a $5 social network"


def test_no_header_names_the_newsgroup():
    post = (
        "Newsgroups: sci.space\nSubject: Sci.Space FAQ:\n orbits\nKeywords: sci.space\n\n"
        "Archive-name: space/orbits\n> Followup-To: poster\nSummary: for sci.space\nNote: kept\n"
    )
    assert newsgroups.subject_and_body(post) == "FAQ: orbits\nNote: kept"


@pytest.mark.parametrize(
    "path", ["agnews/test.csv", "situation/test.txt", "comment/test.class.txt"]
)
def test_files_saved_on_windows_give_the_same(sample_folder, path):
    name, file = f"cateval/{path.split('/')[0]}", sample_folder / "cateval" / path
    clean = labelled(name, sample_folder)
    file.write_bytes(codecs.BOM_UTF8 + file.read_bytes().replace(b"\n", b"\r\n") + b"\r\n")
    assert labelled(name, sample_folder) == clean


@pytest.mark.parametrize(
    ("name", "path", "cut", "message"),
    [
        ("natcat/reddit", "natcat/reddit.train.tsv000.data", 3, "line 2: .*cut off"),
        ("cateval/agnews", "cateval/agnews/train.csv", 5, "line 2: Expected CSV"),
        ("cateval/agnews", "cateval/agnews/test.csv", 14, "line 2: Expected 3 comma"),
        ("cateval/comment", "cateval/comment/test.doc.txt", 12, "line 2: Expected a line"),
        ("cateval/20newsgroups", "cateval/20newsgroups/20news-bydate.tar.gz", 4, "whole gzipped"),
        ("cateval/nytimes", "cateval/nytimes/data/1987/01.tgz", 100, "whole gzipped"),
        ("wsd/senseval2", "wsd/senseval2/senseval2.data.xml", 5, "line 7: Expected XML"),
        ("wsd/senseval2", "wsd/senseval2/senseval2.gold.key.txt", 15, "keys for d0.s1.t0"),
    ],
)
def test_a_truncated_file_is_named_and_leaves_nothing(
    sample_folder, private_tfds, name, path, cut, message
):
    file = sample_folder / path
    file.write_bytes(file.read_bytes()[:-cut])
    with pytest.raises(MalformedFileError, match=f"^{file}.*{message}"):
        tfds_builders.prepare(name, sample_folder)
    assert not list((private_tfds / name).iterdir())


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (b"med\ta\tb\n", "Expected 2 tab-separated fields. Received: 3"),
        (b"tea\ta\n", "Expected a label .* Received: 'tea'"),
        (b"med\tcaf\xe9\n", "Expected UTF-8 text. Received: the byte 0xe9"),
        (b"med\t" + b"a" * 100 + b"\n", "Expected a line of at most 100 bytes"),
    ],
)
def test_a_malformed_line_is_named(sample_folder, monkeypatch, line, message):
    monkeypatch.setattr(text_files, "MAX_BYTES", 100)
    (sample_folder / "cateval/situation/test.txt").write_bytes(b"med\tfine\n" + line)
    with pytest.raises(MalformedFileError, match=f"test.txt, line 2: {message}"):
        tfds_builders.prepare("cateval/situation", sample_folder)


def test_an_empty_file_is_an_error(sample_folder):
    (sample_folder / "cateval/sst2/stsa.binary.dev").write_text("\n")
    with pytest.raises(EmptyDatasetError, match=r"stsa\.binary\.dev"):
        tfds_builders.prepare("cateval/sst2", sample_folder)


def test_a_missing_file_says_where_to_get_it_and_where_to_put_it(sample_folder):
    path = sample_folder / "cateval/emotion/test.txt"
    path.unlink()
    with pytest.raises(MissingFileError, match=rf"drive\.google\.com.* put it at {path}"):
        tfds_builders.prepare("cateval/emotion", sample_folder)


def test_an_unknown_split_lists_the_known(sample_folder):
    with pytest.raises(ValueError, match=r": test\. Received: train"):
        tfds_builders.read("cateval/comment", "train", sample_folder)

"""On texts whose vectors are the sums of their words' random ones."""

import functools
import zlib
from pathlib import Path

import numpy as np
import pytest

from natcat_tf.learning import discovery
from natcat_tf.learning.naming import Names
from natcat_tf.learning.phrases import typical_phrases
from natcat_tf.learning.pile import Pile, text_keys

THEMES = {"refund": 150, "late parcel": 90, "password": 60}
KNOWN = ["refund", "password", "Password", *(f"category{number}" for number in range(50))]


@functools.cache
def word_vector(word):
    return np.random.default_rng(zlib.crc32(word.lower().encode())).normal(size=200)


def embed(texts):
    sums = np.array([sum(map(word_vector, text.split())) for text in texts], np.float32)
    return sums / np.linalg.norm(sums, axis=1, keepdims=True)


def themed():
    return [f"{theme} w{n}{len(theme)} x{n}" for theme, size in THEMES.items() for n in range(size)]


def discovered(texts, count=None, **options):
    pile = Pile(embed(texts), text_keys(texts), np.zeros(len(texts), bool))
    names = Names(KNOWN, embed(KNOWN), np.zeros(len(KNOWN)))
    groups = discovery.discover(pile, texts, np.arange(len(texts)), count, names, embed, **options)
    assert sorted(row for group in groups for row in group.rows) == list(range(len(texts)))
    return {name: rows.tolist() for name, rows in groups}


@pytest.mark.parametrize("count", [None, 3])
def test_themes_get_known_names_or_their_own_phrases_largest_first(count):
    groups = discovered(themed(), count)
    assert [(name, len(rows)) for name, rows in groups.items()] == list(THEMES.items())


def test_strays_are_other_and_the_most_typical_text_is_first():
    groups = discovered([*themed(), "refund", *(f"stray{number}" for number in range(6))])
    assert groups["refund"][0] == 300
    assert len(groups["other"]) >= 5 and min(groups["other"]) > 300


def test_a_fixed_count_gives_that_many_unlike_names():
    assert len({name.lower() for name in discovered(themed(), 8)}) == 8


def test_a_name_that_is_taken_is_not_proposed_again():
    assert "refund" not in discovered(themed(), 3, taken=["Refund"])


def test_texts_beyond_the_sample_join_their_nearest_group(monkeypatch):
    monkeypatch.setattr(discovery, "CLUSTERED_TEXTS", 100)
    assert [len(rows) for rows in discovered(themed() * 2, 3).values()] == [300, 180, 120]


@pytest.mark.parametrize("texts", [["a"], ["a", "a"], ["1", "2", "3"], ["refund"] * 40 + ["b"]])
def test_tiny_piles_are_shared_out_too(texts):
    assert len(discovered(texts)) == 1
    assert len(discovered(texts, len(set(texts)))) == len(set(texts))
    with pytest.raises(ValueError, match="at least 5 different texts"):
        discovered(texts, 5)


def test_phrases_are_common_words_and_never_addresses_or_numbers():
    texts = ["Book a table, mail jo@example.org or 555 0100"] * 3 + ["Mrs Rare wants a table"]
    assert set(typical_phrases(texts, np.zeros(4, int))) == {
        "book",
        "table",
        "book a table",
        "mail",
    }


def test_the_shipped_names_are_labels_of_the_written_tasks():
    folder = Path(__file__).parents[2] / "data/written"
    lines = (line for path in folder.rglob("*.txt") for line in path.read_text().splitlines())
    written = {line[2:].split("|")[0].strip().lower() for line in lines if line.startswith("= ")}
    names = Path(discovery.__file__).with_name("names.txt").read_text().lower().splitlines()
    assert len(set(names) & written) > 0.95 * len(names)

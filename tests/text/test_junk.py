import random

import huggingface_hub
import pytest
import tensorflow as tf
import tiny_models

from natcat_tf.storage import catalogue
from natcat_tf.storage.manifest import read_manifest
from natcat_tf.text.graph_junk import is_junk
from natcat_tf.text.junk import JunkFinder
from natcat_tf.text.tokenizer import Tokenizer
from natcat_tf.text.wording import plain_text

JUNK = [
    *["", "-", "....", "?!", "—", "…", "***", ":)", "👍", "k", "0", "42", "-3.5e-7", "$1,299.00"],
    *["+44 20 7946 0958", "12/03/2026 9:30 PM", "2026-03-01T09:30:00Z", "3rd", "١٢٣", "½"],
    *["N/A", "n/a.", "NA", "n.a.", "#N/A", "<NA>", "NaN", "NULL", "None", "(blank)", "[deleted]"],
    *["#VALUE!", "#DIV/0!", "TBD", "Not applicable", "INV-20431", "0xDEADBEEF"],
    *["https://example.com/refund?id=3", "<HTTP://EXAMPLE.ORG>", "www.example.de", "example.com"],
    *["bit.ly/3xYz", "ann.lee@example.co.uk", "550e8400-e29b-41d4-a716-446655440000"],
    "https://example.com/a, https://example.com/b 12",
]
WORDS = [
    *["ok", "No", "no.", "Hi", "5 stars", "Error 500", "U.S.A.", "blank", "value", "déjà vu"],
    *["None of it works", "n/a for me, the app crashed", "See https://example.com", "Node.js"],
    *["Grüße aus Köln", "refund pls 🙏", "$50 refund", "nana", "decade", "Broken.Again"],
    "The sign said привет and nothing else",
]
OTHER_SCRIPTS = [
    *["Мой заказ так и не пришёл", "Мой iPhone больше не включается", "我想退款", "好"],
    *["注文が届きません", "환불해 주세요", "أريد استرداد أموالي", "Θέλω επιστροφή", "मुझे पैसे चाहिए"],
    *["ขอเงินคืน", "אני רוצה החזר", "请看 https://example.com/refund-policy 谢谢"],
]


@pytest.fixture(scope="module")
def english():
    return JunkFinder(Tokenizer(tiny_models.tokenizer_definition("bert")))


def test_junk_is_told_from_words(english):
    assert [text for text in JUNK + OTHER_SCRIPTS if not english(text)] == []
    assert [text for text in WORDS if english(text)] == []
    assert [text for text in OTHER_SCRIPTS if JunkFinder()(text)] == []


@pytest.mark.parametrize("name", ["e5-natcat/1", "roberta-natcat/1"])
def test_an_english_vocabulary_that_can_spell_other_scripts_does_not_read_them(name):
    pinned = read_manifest(catalogue.find(name)).backbone
    path = huggingface_hub.hf_hub_download(
        pinned.repository, "tokenizer.json", revision=pinned.revision
    )
    with open(path, encoding="utf-8") as file:
        junk = JunkFinder(Tokenizer(file.read()))
    assert [text for text in OTHER_SCRIPTS if not junk(text)] == []


@pytest.mark.parametrize("family", ["bert", "roberta"])
def test_a_vocabulary_reads_the_scripts_that_it_has_pieces_of(family, monkeypatch):
    tokenizer = Tokenizer(tiny_models.tokenizer_definition(family))
    assert any("é" in piece or "日" in piece for piece in tokenizer.pieces())
    cyrillic = [chr(0x430 + first) + chr(0x430 + then) for first in range(20) for then in range(20)]
    monkeypatch.setattr(tokenizer, "pieces", lambda: cyrillic)
    assert [text for text in OTHER_SCRIPTS if not JunkFinder(tokenizer)(text)] == OTHER_SCRIPTS[:2]


def test_a_graph_finds_the_same(english):
    rng, known = random.Random(0), JUNK + WORDS + OTHER_SCRIPTS
    parts = [*known, *"aK\u212aſİßé日ж1.-/@: \n"]
    texts = known + ["".join(rng.choices(parts, k=rng.randrange(5))) for _ in range(3000)]
    texts = list(map(plain_text, texts))
    found = is_junk(english, tf.constant(texts)).numpy()
    assert [text for text, junk in zip(texts, found, strict=True) if junk != english(text)] == []

"""Wording and tokenizing in a graph give exactly what Python gives."""

import json
import random
from pathlib import Path

import huggingface_hub
import pytest
import tensorflow as tf
import tiny_models
import tokenizers

from natcat_tf.text import graph_wording, wording
from natcat_tf.text.graph_tokenizer import graph_tokenizer
from natcat_tf.text.tokenizer import Tokenizer

PUBLIC = {
    "FacebookAI/roberta-base": "e2da8e2f811d1448a5b465c236feacd80ffbac7b",
    "google-bert/bert-base-uncased": "86b5e0934494bd15c9632b12f734a8a67f723594",
    "intfloat/e5-base-v2": "f52bf8ec8c7124536f0efb74aca902b2995e5bcd",
}
FRAGMENTS = [*"  aAbBΣΣσ.'-_/1é\u0301İ日😀\t", "'s", "'ll", "the", "ing", "HTTP", "<s>", "[CLS]"]


def arbitrary_texts(count):
    rng = random.Random(0)

    def fragment():
        point = rng.randrange(rng.choice([0x250, 0x3400, 0x20000, 0x110000]))
        return rng.choice(FRAGMENTS) if rng.random() < 0.6 or point >> 11 == 27 else chr(point)

    return ["".join(fragment() for _ in range(rng.randrange(25))) for _ in range(count)]


def assert_same(inputs, found, expected):
    assert [text for text, a, b in zip(inputs, found, expected, strict=True) if a != b][:5] == []


def decoded(strings):
    return [string.decode() for string in strings.numpy()]


def read_definition(name):
    if name == "cased bert with a skipped id":
        definition = json.loads(read_definition("bert"))
        definition["normalizer"]["lowercase"] = False
        del definition["model"]["vocab"]["and"]
        return json.dumps(definition)
    if name == "uncased roberta":
        return json.dumps(
            json.loads(read_definition("roberta")) | {"normalizer": {"type": "Lowercase"}}
        )
    if name not in PUBLIC:
        return tiny_models.tokenizer_definition(name)
    found = huggingface_hub.try_to_load_from_cache(name, "tokenizer.json", revision=PUBLIC[name])
    if not isinstance(found, str):
        pytest.skip(f"{name} has not been downloaded")
    return Path(found).read_text(encoding="utf-8")


@pytest.mark.parametrize("name", PUBLIC)
def test_real_text_gets_the_ids_of_the_reference_tokenizer(name, news_texts):
    definition = read_definition(name)
    texts = [wording.plain_text(text) for text in news_texts[:1_000]]
    reference = tokenizers.Tokenizer.from_str(definition).compile()
    encodings = reference.encode_batch(texts, add_special_tokens=False, padding=None)
    expected = [found.ids for found in encodings]
    tokenizer = Tokenizer(definition)
    assert_same(texts, tokenizer(texts), expected)
    assert_same(texts, graph_tokenizer(tokenizer)(tf.constant(texts)).to_list(), expected)


@pytest.mark.parametrize(
    "name", ["bert", "cased bert with a skipped id", "roberta", "uncased roberta", *PUBLIC]
)
def test_tokenizers_give_the_same_ids(name, awkward_texts):
    definition = read_definition(name)
    tokenizer = Tokenizer(definition)
    long_words = [part * n for part in ("a", "я", "é", "ab", "=", "😀") for n in (100, 101, 257)]
    unbroken = "".join(random.Random(0).choices("etaoinshr", k=20_000))
    texts = [text for text in awkward_texts if isinstance(text, str)]
    texts += [*long_words, unbroken, "it's IT'S 'tis we'll''d", *arbitrary_texts(3_000)]
    texts = [wording.plain_text(text) for text in texts] + [" as a label"]
    in_graph = graph_tokenizer(tokenizer)
    assert_same(texts, in_graph(tf.constant(texts)).to_list(), tokenizer(texts))


@pytest.mark.parametrize(
    ("stage", "change", "message"),
    [
        ("normalizer", {"type": "NFKC"}, "NFKC"),
        ("pre_tokenizer", {"add_prefix_space": True}, "PrefixSpace"),
        ("pre_tokenizer", {"use_regex": False}, "no splitting"),
    ],
)
def test_another_kind_of_tokenizer_is_refused(stage, change, message):
    definition = json.loads(read_definition("roberta"))
    definition[stage] = (definition[stage] or {}) | change
    with pytest.raises(ValueError, match=message):
        graph_tokenizer(Tokenizer(json.dumps(definition)))


def test_wording_is_the_same():
    labels = ["ΟΔΟΣ", "ΟΔΟΣ. Σ ΑΣ'Α ΣΣΣ", "İ ẞ ǅ", "HTTPServer_a-b-c", *arbitrary_texts(5_000)]
    strings = tf.constant(labels)
    assert_same(labels, decoded(graph_wording.plain_text(strings)), map(wording.plain_text, labels))
    found = decoded(graph_wording.PlainLabel()(strings))
    assert_same(labels, found, map(wording.plain_label, labels))


def test_any_bytes_are_decoded_and_cut_as_in_python():
    rng = random.Random(0)
    alphabet = b"a\x00\x80\x90\xa0\xbb\xbe\xbf\xc0\xc3\xe0\xed\xef\xf0\xf4\xff"
    strings = [bytes(rng.choices(alphabet, k=rng.randrange(12))) for _ in range(5_000)]
    strings += [("😀" * count).encode() for count in (5, 6, 7)]
    texts = [string.decode(errors="replace") for string in strings]
    kept, was_longer = graph_wording.first_characters(tf.constant(strings), 5)
    assert_same(strings, decoded(kept), [text[:5] for text in texts])
    assert_same(strings, was_longer.numpy(), [len(text) > 5 for text in texts])

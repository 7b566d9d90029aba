"""XLM-R in many scripts, against what make_xlmr_reference.py recorded."""

import json
import random
import runpy
import subprocess
import sys
import time
from pathlib import Path

import huggingface_hub
import keras
import numpy as np
import pytest
import tensorflow as tf
import tiny_models
from many_languages import SENTENCES
from served_ops import unknown_to_the_server

from natcat_tf import zoo
from natcat_tf.backbones.family import ARRAYS, CONFIG
from natcat_tf.backbones.registry import read_family
from natcat_tf.backbones.xlm_roberta import XlmRoberta
from natcat_tf.models.dual_encoder import DualEncoderConfig
from natcat_tf.storage import backbones
from natcat_tf.storage.arrays import encode_arrays
from natcat_tf.storage.manifest import Manifest
from natcat_tf.storage.names import WEIGHTS
from natcat_tf.storage.saving import write_model
from natcat_tf.system.unchanged import SETTLING_SECONDS
from natcat_tf.text.english import is_english_only
from natcat_tf.text.graph_junk import is_junk
from natcat_tf.text.graph_tokenizer import graph_tokenizer
from natcat_tf.text.junk import JunkFinder
from natcat_tf.text.sentence_pieces import SentencePieces
from natcat_tf.text.windows import split_evenly
from natcat_tf.text.wording import plain_text

REFERENCE = json.loads(Path(__file__).with_name("xlmr_reference.json").read_text())
PINNED = REFERENCE["repository"], REFERENCE["revision"]
TEXTS = list(SENTENCES.values())
LABELS = ["sports", "Straßenbahn", "股市"]
REAL = pytest.param("real", marks=pytest.mark.slow)
only_real = pytest.mark.parametrize("size", [REAL], indirect=True)
serve = runpy.run_path(str(Path(__file__).parents[1] / "export/session_client.py"))["load"]


@pytest.fixture(scope="module", params=["tiny", REAL])
def size(request):
    return request.param


@pytest.fixture(scope="module")
def backbone(size, tiny_backbone):
    if size == "tiny":
        return tiny_backbone("xlm-roberta")
    path = huggingface_hub.try_to_load_from_cache(PINNED[0], ARRAYS, revision=PINNED[1])
    if not isinstance(path, str):
        pytest.skip(f"{PINNED[0]} has not been downloaded")
    return Path(path).parent


@pytest.fixture(scope="module")
def tokenizer(backbone):
    return read_family(backbone).tokenizer(backbone)


@pytest.fixture(scope="module")
def untrained(size, backbone, tmp_path_factory):
    """The folder of a dual encoder that gives the backbone's own vectors."""
    folder, pinned = tmp_path_factory.mktemp(size) / "model", None
    files = {WEIGHTS: encode_arrays({"head.even_cosine": np.array(0.8, "float32")})}
    if size == "real":
        pinned = backbones.pin(*PINNED)
    else:
        files |= {f"backbone/{file.name}": file for file in backbone.iterdir()}
    write_model(folder, Manifest(name=size, network=DualEncoderConfig(), backbone=pinned), files)
    return folder


def test_tokens_are_the_references(size, tokenizer):
    assert tokenizer(TEXTS) == REFERENCE[size]["ids"]
    assert (tokenizer.start_id, tokenizer.end_id, tokenizer.unknown_id) == (0, 2, 3)
    awkward = REFERENCE[size].get("awkward_ids", {})
    assert tokenizer(list(awkward)) == list(awkward.values())


def test_a_typed_special_token_stays_text(tokenizer):
    (ids,) = tokenizer(["<s> a</s><pad> <unk> <mask>"])
    assert {0, 1, 2, 3, len(tokenizer.pieces()) - 1}.isdisjoint(ids)


def test_a_graph_gives_the_same_tokens_even_where_pieces_tie(tokenizer):
    rng, parts = random.Random(0), [*"".join(TEXTS), *"  ▁\u200d\u0301ﬁ😀", "<s>", "....", "!!!!"]
    texts = [*TEXTS, " ".join(TEXTS * 50), "", *(f"{'.' * n} a{'!' * n}" for n in range(100))]
    texts += [plain_text("".join(rng.choices(parts, k=rng.randrange(80)))) for _ in range(1_000)]
    assert graph_tokenizer(tokenizer)(tf.constant(texts)).to_list() == tokenizer(texts)


def test_vectors_are_the_references_and_near_them_in_int8(size, untrained):
    def embed(precision):
        engine = zoo.load(untrained, precision=precision).engine
        return engine.features(TEXTS).values

    exact, expected = embed("float32"), np.array(REFERENCE[size]["vectors"])
    np.testing.assert_allclose(
        exact[:, :: exact.shape[1] // expected.shape[1]], expected, atol=2e-5
    )
    assert 0.995 < (exact * embed("int8")).sum(axis=1).min() < 1 - 1e-6


def test_it_learns_in_keras_and_exports_with_operations_that_the_server_has(untrained, tmp_path):
    fixed = zoo.load(untrained).with_labels(LABELS)
    texts = [*TEXTS, SENTENCES["zh"] * 20, SENTENCES["th"].replace(" ", "") * 30]
    network, before = fixed.to_keras(), fixed.score(texts)
    np.testing.assert_allclose(network(tf.constant(texts)), before, atol=1e-3)
    network.compile("adam", keras.losses.SparseCategoricalCrossentropy(from_logits=True))
    batch = tf.data.Dataset.from_tensors((texts[:4], before[:4].argmin(axis=1)))
    first, *_, last = network.fit(batch, epochs=3, verbose=0).history["loss"]
    assert last < first

    fitted = zoo.from_keras(network)
    version = fitted.export(tmp_path / "served")
    assert unknown_to_the_server(version) == []
    expected = [[p.scores.get(name, 0) for name in LABELS] for p in fitted.classify(texts)]
    np.testing.assert_allclose(serve(version)(text=texts)["scores"], expected, atol=1e-3)


def test_a_long_text_with_no_spaces_is_the_mean_of_its_windows(untrained, tokenizer):
    engine, text = zoo.load(untrained).engine, (SENTENCES["zh"] + SENTENCES["ja"]) * 12
    (ids,) = tokenizer([text])
    sizes, _ = split_evenly(np.array([len(ids)]))
    windows = [window.tolist() for window in np.split(ids, np.cumsum(sizes)[:-1])]
    mean = engine.values(windows).mean(axis=0)
    assert len(windows) > 1 and tokenizer.unknown_id not in ids
    np.testing.assert_allclose(
        engine.features([text]).values[0], mean / np.linalg.norm(mean), atol=1e-5
    )


@only_real
def test_it_reads_the_scripts_that_it_has_learnt_and_no_others(tokenizer):
    words = [*TEXTS, "好", "はい", "ﾃﾞﾝﾜ", "네", "हाँ", "ไม่", "请看https://example.com/a谢谢"]
    junk = ["。。。", "１２３", "https://example.com/a。", "ང་ལ་དངུལ་དགོས།", "ᎣᏏᏲ ᏙᎯᏧ"]
    finder, expected = JunkFinder(tokenizer), [False] * len(words) + [True] * len(junk)
    assert list(map(finder, words + junk)) == expected
    assert is_junk(finder, tf.constant(words + junk)).numpy().tolist() == expected
    assert not is_english_only(tokenizer)


@only_real
def test_explain_finds_the_sentence_in_a_text_with_no_spaces(untrained):
    sentences = [
        "今天的天气非常晴朗温暖。",
        "我们的足球队昨晚赢得了比赛。",
        "晚饭我吃了米饭和青菜。",
    ]
    model = zoo.load(untrained).with_labels(["football"], min_score=0)
    passages = model.explain("".join(sentences)).passages
    assert passages[0].text == sentences[1] and len(passages) == 3


@only_real
@pytest.mark.skipif(sys.platform != "linux", reason="It reads /proc")
def test_a_later_start_neither_reads_the_table_nor_holds_it(untrained):
    for _ in range(2):  # To convert, and then to check the conversion once it has settled.
        zoo.load(untrained)
        time.sleep(SETTLING_SECONDS)
    program = (
        "import psutil, sys; from natcat_tf import zoo; own = psutil.Process();"
        "zoo.load(sys.argv[1]).embed(sys.argv[2:]); memory = own.memory_info();"
        "print(own.io_counters().read_chars, memory.rss - memory.shared, memory.shared)"
    )
    output = subprocess.check_output([sys.executable, "-c", program, untrained, *TEXTS])
    read, held, mapped = map(int, output.split())
    print(f"Read {read >> 20} MiB, held {held >> 20} MiB, mapped {mapped >> 20} MiB")
    table = 250_002 * 384 * 4
    assert read < table / 4 and held < table


@pytest.mark.parametrize(
    ("stage", "change", "message"),
    [
        ("normalizer", {"type": "Lowercase"}, "Lowercase"),
        ("pre_tokenizer", {"add_prefix_space": False}, "Metaspace"),
        ("model", {"byte_fallback": True}, "byte_fallback"),
        ("model", {"type": "BPE"}, "BPE"),
        ("model", {"unk_id": 9_999}, "out of range"),
    ],
)
def test_a_tokenizer_that_sentencepiece_would_run_wrongly_is_refused(stage, change, message):
    definition = json.loads(tiny_models.tokenizer_definition("xlm-roberta"))
    definition[stage] |= change
    with pytest.raises(ValueError, match=f"Expected SentencePiece's.*{message}"):
        SentencePieces(json.dumps(definition).encode(), XlmRoberta.special_tokens)


def test_a_backbone_that_counts_positions_from_elsewhere_is_refused(tiny_backbone, tmp_path):
    config = json.loads((tiny_backbone("xlm-roberta") / CONFIG).read_text())
    (tmp_path / CONFIG).write_text(json.dumps(config | {"pad_token_id": 0}))
    with pytest.raises(ValueError, match="pad_token_id"):
        read_family(tmp_path)

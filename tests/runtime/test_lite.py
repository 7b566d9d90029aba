import dataclasses
import json
import os
import pickle
import random
import subprocess
import sys
from importlib import metadata

import numpy as np
import pytest

from natcat_tf import zoo
from natcat_tf.runtime import lite_cache
from natcat_tf.runtime.tensorflow_runtime import TensorFlowRuntime

LABELS = ["sports", "business", "science and technology"]
KINDS = [("dual", "bert"), ("one_pass", "roberta"), ("one_pass", "bert"), ("pair", "bert")]


def random_rows(count, longest, seed=0):
    rng = random.Random(seed)
    return [rng.choices(range(5, 90), k=rng.randint(1, longest)) for _ in range(count)]


@pytest.mark.parametrize(("kind", "family"), KINDS)
def test_litert_gives_what_tensorflow_gives(tiny_model, kind, family):
    lite = tiny_model(kind, family).engine
    graph = type(lite)(TensorFlowRuntime(lite.network))
    texts = [[], *random_rows(30, 40), *random_rows(3, 700), []]
    labels = random_rows(170 if kind == "one_pass" else 11, 6, seed=1)  # Several shares.
    for method, inputs in (
        [("values", [texts]), ("label_vectors", [labels]), ("values", [[[]]])]
        if kind == "dual"
        else [("logits", [texts, labels])]
    ):
        found, expected = (getattr(engine, method)(*inputs) for engine in (lite, graph))
        np.testing.assert_allclose(found, expected, atol=2e-5)


@pytest.mark.parametrize(("kind", "family"), KINDS[:2])
def test_int8_is_near_float32_and_the_same_in_any_batch(tiny_folder, tiny_model, kind, family):
    exact, rounded = tiny_model(kind, family), zoo.load(tiny_folder(kind, family), precision="int8")
    assert exact.fingerprint != rounded.fingerprint
    texts, labels = random_rows(120, 30) + random_rows(2, 600), random_rows(3, 3)

    def run(model, rows):
        model.engine.forget()
        return model.engine.values(rows) if kind == "dual" else model.engine.logits(rows, labels)

    together = run(rounded, texts)
    alone = np.concatenate([run(rounded, [ids]) for ids in texts])
    np.testing.assert_allclose(together, alone, atol=1e-6)
    assert 1e-4 < np.abs(together - run(exact, texts)).max() < 0.1


def test_a_saved_classifier_keeps_its_precision(tiny_model_dir, tmp_path):
    news = zoo.load(tiny_model_dir, precision="int8").with_labels(LABELS)
    news.save(tmp_path / "news")
    assert zoo.load(tmp_path / "news").classify("oil prices") == news.classify("oil prices")
    with pytest.raises(ValueError, match="float32 or int8"):
        zoo.load(tiny_model_dir, precision="int4")


def test_a_second_run_needs_no_tensorflow_and_is_quiet(tiny_model, tiny_model_dir):
    expected = tiny_model("dual", "bert").classify("oil prices", LABELS).scores
    program = (
        "import json, sys; from natcat_tf import zoo; model = zoo.load(sys.argv[1]);"
        f"model.tag('oil'); model.adapt(['oil', 'team'], {LABELS});"
        f"print(json.dumps(model.classify('oil prices', {LABELS}).scores));"
        "assert not {'tensorflow', 'keras'} & set(sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", program, tiny_model_dir], capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
    assert json.loads(done.stdout) == pytest.approx(expected, abs=1e-6)


def test_a_forked_worker_can_use_its_parents_model(tiny_model, tiny_model_dir):
    tiny_model("dual", "bert")
    program = (
        "import os, signal, sys; from natcat_tf import zoo; model = zoo.load(sys.argv[1]);"
        f"model.score('oil ' * 200, {LABELS}); child = os.fork(); signal.alarm(60);"
        f"print(model.classify('team ' * 200, {LABELS}).score, flush=True);"
        "sys.exit(child and os.waitstatus_to_exitcode(os.wait()[1]))"
    )
    done = subprocess.run([sys.executable, "-c", program, tiny_model_dir], capture_output=True)
    first, second = done.stdout.split()
    assert (done.returncode, first) == (0, second)


def test_a_damaged_conversion_is_made_again(tiny_model, tiny_model_dir, tmp_path, monkeypatch):
    expected = tiny_model("dual", "bert").score("oil prices", LABELS)
    monkeypatch.setenv("NATCAT_CACHE", str(tmp_path))
    zoo.load(tiny_model_dir)
    (path,) = tmp_path.rglob(lite_cache.MODEL)
    with path.open("r+b") as file:
        file.seek(-4000, os.SEEK_END)
        file.write(b"\x7f" * 3000)
    np.testing.assert_allclose(zoo.load(tiny_model_dir).score("oil prices", LABELS), expected)


def test_old_conversions_make_room(tiny_model_dir, tmp_path, monkeypatch):
    monkeypatch.setenv("NATCAT_CACHE", str(tmp_path))
    monkeypatch.setattr(lite_cache, "MAX_BYTES", 150)
    for age, name in enumerate(["recent", "stale"]):
        (path := tmp_path / "converted" / name / lite_cache.MODEL).parent.mkdir(parents=True)
        path.write_bytes(bytes(100))
        os.utime(path, (1000 - age, 1000 - age))
    zoo.load(tiny_model_dir)
    kept = {path.parent.name for path in tmp_path.rglob(lite_cache.MODEL)}
    assert len(kept) == 2 and "recent" in kept and "stale" not in kept


def test_a_cache_that_cannot_be_written_is_done_without(tiny_model_dir, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("NATCAT_CACHE", str(tmp_path / "file"))
    assert zoo.load(tiny_model_dir).classify("oil prices", LABELS).label in LABELS


def test_scores_of_many_labels_are_an_ordinary_dict(tiny_model):
    model, labels = tiny_model("dual", "bert"), [f"oil {number}" for number in range(600)]
    first, second = model.classify(["oil prices", "oil prices"], labels)
    assert pickle.loads(pickle.dumps(first)) == second
    scores = dataclasses.asdict(first)["scores"]
    assert type(scores) is dict and set(scores) == set(labels)
    assert next(iter(scores.items())) == (first.label, first.score)
    assert list(scores.values()) == sorted(scores.values(), reverse=True)


@pytest.mark.parametrize("library", ["ai-edge-litert", "tokenizers"])
def test_another_version_of_a_library_converts_again(library, monkeypatch):
    before, version = lite_cache._code_checksums(), metadata.version
    monkeypatch.setattr(metadata, "version", lambda name: "0" if name == library else version(name))
    assert lite_cache._code_checksums() != before

import json
import pickle
import runpy
from pathlib import Path

import pytest

beam = pytest.importorskip("apache_beam")

from apache_beam.ml.inference.base import KeyedModelHandler, RunInference  # noqa: E402
from apache_beam.testing.util import assert_that, equal_to  # noqa: E402

from natcat_tf.beam import ClassifierHandler  # noqa: E402

EXAMPLE = Path(__file__).parents[2] / "examples/beam_classify.py"
LABELS = ["sports", "business"]
TEXTS = ["oil prices rise", "the team won the match", "", "I love this café 😀"]


@pytest.fixture
def model(tiny_model):
    return tiny_model("dual", "bert")


def test_the_example_gives_each_line_the_same_answer_as_python(model, tiny_model_dir, tmp_path):
    lines = [f"{text} {number}" for number in range(40) for text in TEXTS] + [""]
    for shard in range(2):
        content = "".join(f"{line}\r\n" for line in lines[shard::2])
        (tmp_path / f"{shard}.txt").write_bytes(content.encode())
    options = ["--model", str(tiny_model_dir), "--label", "sports", "--label", "business"]
    runpy.run_path(str(EXAMPLE))["main"]([f"{tmp_path}/*.txt", f"{tmp_path}/out", *options])
    shards = tmp_path.glob("out*.jsonl")
    rows = [json.loads(line) for path in shards for line in path.read_text().splitlines()]
    assert sorted(row["text"] for row in rows) == sorted(lines)
    for row, expected in zip(rows, model.classify([r["text"] for r in rows], LABELS), strict=True):
        assert row["label"] == expected.label
        assert row["score"] == pytest.approx(expected.score, abs=1e-4)


def test_keys_stay_with_their_texts_and_a_saved_classifier_keeps_its_options(model, tmp_path):
    news = model.with_labels(LABELS, multi_label=True, threshold=0)
    news.save(tmp_path / "news")
    texts = [*TEXTS, None]
    expected = [(key, texts[key], p.labels) for key, p in enumerate(news.classify(texts))]
    with beam.Pipeline("FnApiRunner") as pipeline:
        results = (
            pipeline
            | beam.Create(enumerate(texts))
            | RunInference(KeyedModelHandler(ClassifierHandler(tmp_path / "news")))
            | beam.MapTuple(lambda key, result: (key, result.example, result.inference.labels))
        )
        assert_that(results, equal_to(expected))


def test_a_worker_gets_a_small_handler_with_its_options(tiny_model_dir):
    sent = pickle.dumps(ClassifierHandler(tiny_model_dir, iter(LABELS), threshold=0.9))
    fixed = pickle.loads(sent).load_model()
    assert len(sent) < 2_000
    assert (fixed.labels, fixed.settings.threshold) == (LABELS, 0.9)


def test_a_worker_refuses_a_model_that_changed_after_the_job_started(model, tmp_path):
    model.with_labels(LABELS).save(tmp_path / "news")
    handler = ClassifierHandler(tmp_path / "news")
    with pytest.raises(ValueError, match="no labels, as it has its own"):
        ClassifierHandler(tmp_path / "news", LABELS)
    model.with_labels(["film", "phone"]).save(tmp_path / "news")
    with pytest.raises(ValueError, match="as it was when it was chosen"):
        handler.load_model()
    with pytest.raises(ValueError, match="one model for the whole job"):
        handler.update_model_path(str(tmp_path / "news"))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({}, "expected labels"),
        ({"labels": "sports"}, "never split"),
        ({"labels": LABELS, "threshold": 50}, "from 0 to 1"),
        ({"labels": LABELS, "treshold": 0.5}, "treshold"),
    ],
)
def test_mistakes_are_refused_before_the_job_starts(tiny_model_dir, options, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        ClassifierHandler(tiny_model_dir, **options)

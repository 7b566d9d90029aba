"""An export needs nothing but TensorFlow and tensorflow-text."""

import os
import pickle
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
import tensorflow as tf
from tensorflow_serving.apis.prediction_log_pb2 import PredictionLog

from natcat_tf import zoo
from natcat_tf.classifiers.fixed_classifier import FixedClassifier

LABELS = ["world", "sports", "business", "Sci/Tech"]
SERVING_PYTHON = os.environ.get("NATCAT_SERVING_PYTHON")  # Has the newest server's TensorFlow.


def warmup_requests(version):
    records = tf.data.TFRecordDataset(str(version / "assets.extra/tf_serving_warmup_requests"))
    requests = [PredictionLog.FromString(record.numpy()).predict_log.request for record in records]
    assert 0 < len(requests) <= 1_000
    return [
        (r.model_spec.signature_name, {name: tf.make_ndarray(t) for name, t in r.inputs.items()})
        for r in requests
    ]


@pytest.fixture
def check_in_new_process(tmp_path, assert_matches):
    def check(model, version, texts, python=sys.executable):
        inputs = {"text": texts}
        if not isinstance(model, FixedClassifier):
            model = model.with_labels(LABELS)
            inputs["labels"] = ["\n".join(LABELS)] * len(texts)
        exchange = tmp_path / "exchange.pickle"
        exchange.write_bytes(pickle.dumps([*warmup_requests(version), ("serving_default", inputs)]))
        client = Path(__file__).with_name("session_client.py")
        subprocess.run([python, client, version, exchange], check=True)
        *warmups, outputs = pickle.loads(exchange.read_bytes())
        assert all(answer["score"][0] > 0 for answer in warmups)
        largest = assert_matches(outputs, model, texts, tolerance=1e-3)
        print(f"{model!r}: scores differ by at most {largest:.1e} on {len(texts)} texts")

    return check


def test_a_tiny_model(exported, awkward_texts, check_in_new_process):
    export = exported("open-dual")
    check_in_new_process(export.model, export.version, awkward_texts)


@pytest.mark.slow
@pytest.mark.skipif(not SERVING_PYTHON, reason="`make test-slow` sets NATCAT_SERVING_PYTHON")
@pytest.mark.parametrize("name", ["open-dual", "open-one-pass", "fixed-pair", "fixed-adapted"])
def test_the_servers_tensorflow_runs_it(name, exported, awkward_texts, check_in_new_process):
    export = exported(name)
    check_in_new_process(export.model, export.version, awkward_texts, SERVING_PYTHON)


@pytest.mark.slow
@pytest.mark.parametrize("name", zoo.list_models())
def test_every_zoo_model(
    name, news_texts, awkward_texts, check_in_new_process, real_data, monkeypatch
):
    monkeypatch.setenv("NATCAT_DATA", str(real_data))  # For WordNet.
    model = zoo.load(name, precision="float32")
    with tempfile.TemporaryDirectory() as scratch:  # pytest would keep half a gigabyte a model.
        version = model.export(Path(scratch) / name)
        check_in_new_process(
            model, version, news_texts[:200] + awkward_texts, SERVING_PYTHON or sys.executable
        )

"""`natcat serve` answers as the SavedModel does behind TF Serving."""

import base64
import json
from pathlib import Path

import numpy as np
import pytest
from google.protobuf import json_format
from live_server import running
from tensorflow.python.saved_model.loader_impl import parse_saved_model
from tensorflow_serving.apis import get_model_metadata_pb2, get_model_status_pb2

from natcat_tf.server.rest.app import create_app
from natcat_tf.server.rest.servable import Servable

RECORDED = json.loads(Path(__file__).with_name("recorded_requests.json").read_bytes())


@pytest.fixture(
    scope="module",
    params=["open-dual", "open-one-pass", "fixed-pair", "fixed-adapted", "fixed-questions"],
)
def both(request, exported):
    export = exported(request.param)
    with running(create_app(Servable(export.model, "news"))) as client:
        yield RECORDED[request.param.split("-")[0]], export, client


def as_tf_serving(predict, body):
    """Its rules for turning JSON into tensors, and tensors into JSON."""
    given = body.get("inputs", body.get("instances"))
    if isinstance(given, list):
        rows = [r if isinstance(r, dict) and "text" in r else {"text": r} for r in given]
        given = {key: [row[key] for row in rows] for key in rows[0]}
    tensors = {
        key: [base64.b64decode(v["b64"]) if isinstance(v, dict) else v for v in values]
        for key, values in given.items()
    }
    outputs = {
        name: [v.decode() for v in array] if array.ndim == 1 and array.dtype == object else array
        for name, array in predict(body.get("signature_name", "serving_default"), **tensors).items()
    }
    outputs = json.loads(json.dumps(outputs, default=as_json))
    key = "outputs" if "inputs" in body else "predictions"
    if len(outputs) == 1:
        return {key: next(iter(outputs.values()))}
    rows = [dict(zip(outputs, row, strict=True)) for row in zip(*outputs.values(), strict=True)]
    return {key: outputs if "inputs" in body else rows}


def as_json(value):
    return value.tolist() if isinstance(value, np.ndarray) else value.decode()


def assert_same(found, expected, key=""):
    assert type(found) is type(expected), key
    if isinstance(expected, dict):
        assert found.keys() == expected.keys()
        for name in expected:
            assert_same(found[name], expected[name], name)
    elif isinstance(expected, list):
        for pair in zip(found, expected, strict=True):
            assert_same(*pair, key)
    elif key == "error":  # The wording may differ.
        assert bool(found) == bool(expected)
    elif key.endswith("scores") and isinstance(expected, str):
        assert json.loads(found) == pytest.approx(json.loads(expected), abs=1e-4)
    else:
        assert found == (pytest.approx(expected, abs=1e-4) if type(found) is float else expected)


def test_recorded_requests_get_the_same_answers(both):
    requests, export, client = both
    for body in requests:
        reply = client.post("/v1/models/news:predict", json=body)
        assert_same(reply.json(), as_tf_serving(export.predict, body))


def test_the_metadata_gives_the_exports_signatures(both):
    _, export, client = both

    def described(signatures):
        return {
            (key, side, name): (tensor.dtype, [dim.size for dim in tensor.tensor_shape.dim])
            for key, signature in signatures.items()
            if not key.startswith("__")
            for side in ("inputs", "outputs")
            for name, tensor in getattr(signature, side).items()
        }

    metadata = client.get("/v1/models/news/metadata").json()["metadata"]["signature_def"]
    ours = json_format.ParseDict(metadata, get_model_metadata_pb2.SignatureDefMap())
    (graph,) = parse_saved_model(str(export.version)).meta_graphs
    assert described(ours.signature_def) == described(graph.signature_def)

    status = get_model_status_pb2.GetModelStatusResponse()
    (version,) = json_format.Parse(client.get("/v1/models/news").text, status).model_version_status
    assert (version.version, version.state) == (1, version.AVAILABLE)

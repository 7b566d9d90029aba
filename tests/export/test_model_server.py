"""A real TF Serving, where one is installed."""

import contextlib
import shutil
import socket
import subprocess

import grpc
import numpy as np
import pytest
import requests
import tensorflow as tf
from tensorflow_serving.apis import predict_pb2, prediction_service_pb2_grpc

SERVER = shutil.which("tensorflow_model_server")
pytestmark = pytest.mark.skipif(not SERVER, reason="tensorflow_model_server is not on PATH")


def free_ports():
    with socket.create_server(("127.0.0.1", 0)) as a, socket.create_server(("127.0.0.1", 0)) as b:
        return a.getsockname()[1], b.getsockname()[1]


@contextlib.contextmanager
def serve(folder, scratch):
    """Gives a gRPC stub and the REST address of a server with the export's own configuration."""
    models = (folder / "models.config").read_text()
    (scratch / "models.config").write_text(models.replace(f"/models/{folder.name}", str(folder)))
    grpc_port, rest_port = free_ports()
    flags = {
        "port": grpc_port,
        "rest_api_port": rest_port,
        "model_config_file": scratch / "models.config",
        "enable_batching": "true",
        "batching_parameters_file": folder / "batching.config",
    }
    no_proxy = [("grpc.enable_http_proxy", 0)]
    with subprocess.Popen([SERVER, *(f"--{k}={v}" for k, v in flags.items())]) as server:
        try:
            with grpc.insecure_channel(f"127.0.0.1:{grpc_port}", no_proxy) as channel:
                grpc.channel_ready_future(channel).result(timeout=120)
                stub = prediction_service_pb2_grpc.PredictionServiceStub(channel)
                yield stub, f"http://127.0.0.1:{rest_port}/v1/models/{folder.name}:predict"
        finally:
            server.kill()


def post(url, **body):
    with requests.Session() as session:
        session.trust_env = False  # No proxy.
        retries = requests.adapters.Retry(connect=6, backoff_factor=0.2)  # REST opens after gRPC.
        session.mount("http://", requests.adapters.HTTPAdapter(max_retries=retries))
        return session.post(url, json=body, timeout=60).json()["predictions"]


@pytest.mark.parametrize("name", ["open-dual", "open-one-pass", "fixed-pair", "fixed-adapted"])
def test_grpc_and_rest(name, exported, awkward_texts, assert_matches, tmp_path):
    export, is_open = exported(name), name.startswith("open")
    callers = [["sports", "business"], ["film"], ["oil", "bank", "phone"]]
    texts = awkward_texts * 4  # More than one batch holds.
    with serve(export.version.parent, tmp_path) as (stub, url):
        calls = []
        for labels in callers:
            request = predict_pb2.PredictRequest(model_spec={"name": name})
            request.inputs["text"].CopyFrom(tf.make_tensor_proto(texts))
            if is_open:
                lines = ["\n".join(labels)] * len(texts)
                request.inputs["labels"].CopyFrom(tf.make_tensor_proto(lines))
            calls.append(stub.Predict.future(request, timeout=120))
        for labels, call in zip(callers, calls, strict=True):
            fixed = export.model.with_labels(labels) if is_open else export.model
            outputs = {key: tf.make_ndarray(value) for key, value in call.result().outputs.items()}
            assert_matches(outputs, fixed, texts)

        row = {"text": "oil prices"} | ({"labels": "\n".join(labels)} if is_open else {})
        answers = post(url, instances=[row, row])
        expected = fixed.classify("oil prices")
        assert [answer["label"] for answer in answers] == [expected.label or ""] * 2
        np.testing.assert_allclose([a["score"] for a in answers], expected.score, atol=1e-4)
        if not is_open:
            assert post(url, signature_name="labels", instances=[""]) == [fixed.labels]

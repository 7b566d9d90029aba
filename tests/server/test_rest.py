"""`natcat serve`, over real connections."""

import json
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
import tiny_models
from live_server import running, wait_until
from prometheus_client.parser import text_string_to_metric_families

from natcat_tf.server import replies
from natcat_tf.server.rest.app import create_app
from natcat_tf.server.rest.batcher import BATCH_ROWS
from natcat_tf.server.rest.servable import Servable, name_and_version

PREDICT = "/v1/models/any:predict"
ROW = {"text": "oil", "labels": "sports\nbusiness"}


@pytest.fixture(scope="module")
def client(open_model):
    with running(create_app(Servable(open_model, "any", 3))) as client:
        yield client


@pytest.fixture
def held(open_model, monkeypatch):
    """A server whose model is stuck on a first request until `release`, and fails on "poison"."""
    gate, started, batches = threading.Event(), threading.Event(), []
    app, features = (
        create_app(Servable(open_model, "any"), max_waiting=200),
        type(open_model.engine).features,
    )

    def gated(engine, texts, bar=None):
        started.set()
        gate.wait(60)
        if any(texts):  # `encode` first asks, with a blank, whether the model embeds.
            batches.append(list(texts))
        if poisoned := [text for text in texts if "poison" in text]:
            raise RuntimeError(f"It cannot read {poisoned}")
        return features(engine, texts, bar)

    monkeypatch.setattr(type(open_model.engine), "features", gated)
    with running(app) as client, ThreadPoolExecutor(16) as pool:

        def send(texts, labels=ROW["labels"]):
            """Returns once the rows are in the queue."""
            before = metric(client, "natcat_waiting_rows")
            body = {"inputs": {"text": texts, "labels": [labels] * len(texts)}}
            reply = pool.submit(client.post, PREDICT, json=body)
            wait_until(lambda: metric(client, "natcat_waiting_rows") == before + len(texts))
            return reply

        pool.submit(client.post, PREDICT, json={"instances": [ROW]})
        started.wait(60)
        yield SimpleNamespace(client=client, send=send, release=gate.set, batches=batches)
        gate.set()


def metric(client, name, **labels):
    families = text_string_to_metric_families(client.get("/metrics").text)
    return sum(s.value for f in families for s in f.samples if (s.name, s.labels) == (name, labels))


def connect(client):
    return socket.create_connection((client.base_url.host, client.base_url.port), timeout=60)


def head(length):
    return (
        f"POST {PREDICT} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {length}\r\n\r\n".encode()
    )


def test_callers_share_a_batch_and_each_gets_its_own_answer(held, open_model):
    callers = [
        (text, tiny_models.CATEGORIES[n : n + 3]) for n, text in enumerate(tiny_models.CORPUS[:5])
    ]
    calls = [held.send([text], "\n".join(labels)) for text, labels in callers]
    careless = held.send(["oil"], "secret\nSecret")
    held.release()
    outputs = [call.result().json()["outputs"] for call in calls]
    assert held.batches[1] == [*tiny_models.CORPUS[:5], "oil"]
    for (text, labels), own in zip(callers, outputs, strict=True):
        expected = open_model.classify(text, labels)
        assert (own["label"], own["error"]) == ([expected.label], [""])
        scores = [expected.scores[name] for name in labels]
        assert json.loads(own["scores"][0]) == pytest.approx(scores, abs=1e-4)
    (error,) = careless.result().json()["outputs"]["error"]
    assert "'Secret' and 'secret'" in error and "mapping" not in error


def test_a_failure_reaches_only_its_caller_and_no_text_is_logged(held, caplog, capfd):
    calls = [held.send([text]) for text in ("oil", "poison " + "ivy", "film")]
    held.release()
    assert [call.result().status_code for call in calls] == [200, 500, 200]
    assert "RuntimeError" in caplog.text
    assert "ivy" not in caplog.text + "".join(capfd.readouterr()) + calls[1].result().text


def test_a_small_request_does_not_wait_for_all_of_a_large_one(held):
    texts = [f"oil {number}" for number in range(BATCH_ROWS + 50)]
    large, small = held.send(texts), held.send(["film"])
    held.release()
    assert len(small.result().json()["outputs"]["score"]) == 1
    scores = large.result().json()["outputs"]["score"]
    assert "film" in held.batches[1] and texts[-1] not in held.batches[1]
    alone = held.client.post(PREDICT, json={"instances": [ROW | {"text": texts[-1]}]})
    assert scores[-1] == pytest.approx(alone.json()["predictions"][0]["score"], abs=1e-4)


def test_a_full_queue_refuses_and_loses_nothing_that_it_took(held):
    taken = [held.send(["oil"] * 199), held.send(["film"] * 5)]
    refused = held.client.post(PREDICT, json={"instances": [ROW]})
    assert (refused.status_code, refused.headers["Retry-After"]) == (503, "1")
    assert held.client.get("/health").status_code == 200
    held.release()
    assert [len(call.result().json()["outputs"]["label"]) for call in taken] == [199, 5]
    assert held.client.post(PREDICT, json={"instances": [ROW]}).status_code == 200
    assert metric(held.client, "natcat_requests_total", code="503") == 1
    assert metric(held.client, "natcat_batch_rows_sum") == 1 + 204 + 1
    assert metric(held.client, "natcat_waiting_rows") == 0


def test_the_rows_of_a_caller_that_hangs_up_are_not_read(held):
    body = json.dumps({"instances": [ROW | {"text": "unwanted"}]}).encode()
    with connect(held.client) as caller:
        caller.sendall(head(len(body)) + body)
        wait_until(lambda: metric(held.client, "natcat_waiting_rows") == 1)
    wait_until(lambda: metric(held.client, "natcat_waiting_rows") == 0)
    later = held.send(["film"])
    held.release()
    assert later.result().status_code == 200
    assert held.batches[1] == ["film"]


def test_it_remembers_no_text(client, open_model):
    client.post(PREDICT, json={"instances": [ROW]}).raise_for_status()
    assert not open_model.engine._memory


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (b"", "JSON Parse error"),
        (b'{"instances": [', "JSON Parse error"),
        (b"[" * 200_000, "JSON Parse error"),
        (b'{"instances": [{"text": "\\ud83d", "labels": "a"}]}', "JSON Parse error"),
        ([ROW], "Expected a JSON object"),
        ({}, "Missing 'inputs' or 'instances' key"),
        ({"instances": [ROW], "inputs": {}}, "only one of"),
        ({"instances": []}, "No values in 'instances' array"),
        ({"instances": ROW}, "'instances' to be a list"),
        ({"instances": ["oil"]}, "'text' and 'labels'"),
        ({"instances": [ROW, ROW | {"id": "7"}]}, "instances[1]"),
        ({"instances": [ROW | {"labels": ["a", "b"]}]}, "one string, with a label on each line"),
        ({"instances": [ROW | {"text": None}]}, "Received null"),
        ({"instances": [ROW | {"text": {"b64": "é"}}]}, "valid base64"),
        ({"instances": [ROW] * 1_025}, "at most 1,024 rows"),
        ({"inputs": {"text": ["oil"], "labels": ["a", "b"]}}, "one string for each text"),
        ({"inputs": ["oil"]}, "'text' and 'labels'"),
        ({"signature_name": "labels", "instances": [ROW]}, '"labels" not found in signature def'),
    ],
    ids=lambda value: repr(value)[:40],
)
def test_a_malformed_request_is_told_why(client, body, message):
    reply = client.post(PREDICT, content=body if isinstance(body, bytes) else json.dumps(body))
    assert reply.status_code == 400
    assert message in reply.json()["error"]


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ("\n".join(map(str, range(1_001))), "Received: 1001"),
        ("oil\n" * 60_000, "characters of labels"),
        ("oil " * 300, "200 tokens"),
    ],
    ids=["many", "long in all", "one long"],
)
def test_labels_past_a_limit_fail_only_their_row(client, labels, message):
    body = {"instances": [ROW | {"labels": labels}, ROW]}
    bad, good = client.post(PREDICT, json=body).json()["predictions"]
    assert message in bad["error"] and good["label"] and not good["error"]


def test_a_large_or_stalled_body_is_refused(client, monkeypatch):
    with connect(client) as caller:
        caller.sendall(head(17 * 2**20))
        assert caller.recv(1_000).startswith(b"HTTP/1.1 413")
    undeclared = client.post(PREDICT, content=(b" " * 2**20 for _ in range(17)))
    assert (undeclared.status_code, undeclared.json()) == (
        413,
        {"error": "Expected at most 16 MB. Received more."},
    )
    monkeypatch.setattr(replies, "BODY_SECONDS", 0.05)
    with connect(client) as caller:
        caller.sendall(head(100) + b"{")
        assert caller.recv(1_000).startswith(b"HTTP/1.1 408")


@pytest.mark.parametrize(
    ("call", "status", "message"),
    [
        ("POST any/versions/3:predict", 200, None),
        ("GET any/versions/3", 200, None),
        ("GET any/versions/3/metadata", 200, None),
        ("POST news:predict", 404, "Servable not found for request: Latest(news)"),
        ("POST any/versions/0:predict", 404, "Servable not found for request: Specific(any, 0)"),
        ("GET news", 404, "Could not find any versions of model news"),
        ("GET any/versions/2", 404, "Could not find version 2 of model any"),
        ("GET any/labels/stable", 400, "Unrecognized servable version label: stable"),
        ("GET any:predict", 400, "Malformed request: GET /v1/models/any:predict"),
        ("POST any", 400, "Malformed request: POST /v1/models/any"),
    ],
)
def test_names_and_versions(client, call, status, message):
    method, path = call.split()
    reply = client.request(method, f"/v1/models/{path}", json={"instances": [ROW]})
    assert (reply.status_code, reply.json().get("error")) == (status, message)


@pytest.mark.parametrize(
    ("handle", "expected"),
    [
        ("e5-natcat", ("e5-natcat", 1)),
        ("zoo://e5-natcat/2", ("e5-natcat", 2)),
        ("models/my tickets/", ("my-tickets", 1)),
        ("news.tar.gz", ("news", 1)),
        ("hf://owner/news@main", ("news", 1)),
        ("https://user:secret@example.org/news.tar.gz?token=secret", ("news", 1)),
    ],
)
def test_a_model_is_served_under_its_folders_name(handle, expected):
    assert name_and_version(handle) == expected


def test_with_no_key_other_sites_are_refused(client):
    for headers in ({"Host": "example.org"}, {"Origin": "http://example.org"}, {"Origin": "null"}):
        assert client.post(PREDICT, json={"instances": [ROW]}, headers=headers).status_code == 403
    own = {"Origin": str(client.base_url).rstrip("/")}
    assert client.post(PREDICT, json={"instances": [ROW]}, headers=own).status_code == 200


def test_open_to_all_takes_any_host_name(fixed_model):
    with running(create_app(Servable(fixed_model, "news"), open_to_all=True)) as client:
        assert client.get("/v1/models/news", headers={"Host": "example.org"}).status_code == 200


def test_a_key_guards_all_but_health_and_the_description(fixed_model):
    with running(create_app(Servable(fixed_model, "news"), api_key="sesame")) as client:
        for path in ("/v1/models/news", "/v1/models/news/metadata", "/metrics"):
            for wrong in (b"", b"Bearer sesam", b"Basic sesame", b"Bearer \xe9"):
                assert client.get(path, headers={"Authorization": wrong}).status_code == 401
            right = {"Authorization": "Bearer sesame", "Host": "example.org"}
            assert client.get(path, headers=right).status_code == 200
        assert client.post("/v1/models/news:predict", json={"inputs": ["oil"]}).status_code == 401
        for path in ("/health", "/openapi.json", "/docs/"):
            assert "film" not in client.get(path).raise_for_status().text

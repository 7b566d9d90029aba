import contextlib
import csv
import random
import threading

import pytest
import tiny_models
from live_server import running, wait_until

from natcat_tf.server.ui.app import create_app
from natcat_tf.server.ui.encoder import Encoder
from natcat_tf.server.ui.job_store import JobStore, id_of
from natcat_tf.server.ui.workspace import Workspace


@pytest.fixture(scope="session")
def open_model(tiny_model):
    return tiny_model("dual", "bert")


@pytest.fixture(scope="session")
def fixed_model(open_model):
    return open_model.with_labels(["sports", "business", "film"], multi_label=True)


@pytest.fixture
def tickets(tmp_path):
    """A file of 61 different texts, a copy of the first, and a blank."""
    words = " ".join(tiny_models.CORPUS[:3]).split()
    texts = [f"{' '.join(random.Random(n).sample(words, 5))} {n}" for n in range(61)]
    (tmp_path / "files").mkdir()
    with (path := tmp_path / "files/tickets.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("id", "body"), *enumerate([*texts, texts[0].upper(), ""])])
    return path


@pytest.fixture
def start_ui(open_model, tmp_path):
    """Starts a server on the test's one work folder, as `natcat ui [FILE]` does."""
    with contextlib.ExitStack() as stack:

        def start(file=None, *, wait=True):
            space = Workspace(open_model, JobStore(tmp_path / "work"))
            if file:
                space.open(id_of(file), file)
            ui = Ui(space, stack.enter_context(running(create_app(space, "sesame"))))
            stack.callback(lambda: space.encoder.stop())
            if wait:
                ui.wait_until_read()
            return ui

        yield start


class Ui:
    def __init__(self, space, client):
        self.space, self.client = space, client
        self.url = str(client.base_url).rstrip("/")
        client.headers["Authorization"] = "Bearer sesame"

    def send(self, action, **body):
        return self.client.post(f"/api/{action}?opening={self.space.opening}", json=body)

    def do(self, action, **body):
        reply = self.send(action, **body)
        assert reply.status_code == 200, reply.text
        return reply.json()

    def state(self):
        return self.client.get("/api/state").json()

    def rows(self, **query):
        first = self.do("ListRows", query=query)
        others = range(1, (first["total"] + 49) // 50)
        pages = [first, *(self.do("ListRows", query=query | {"page": n}) for n in others)]
        return [row for page in pages for row in page["rows"]]

    def wait_until_read(self):
        wait_until(lambda: not self.space.encoder.is_running)


@pytest.fixture
def gate(open_model, monkeypatch):
    """Encoding goes 8 rows at a time, and after 16 rows waits for `gate.set()`."""
    gate, encode = threading.Event(), Encoder._encode
    monkeypatch.setattr("natcat_tf.server.ui.encoder.BLOCK_ROWS", 8)

    def gated(encoder, rows):
        wait_until(lambda: encoder.done < 16 or gate.is_set() or encoder._stop.is_set())
        encode(encoder, rows)

    monkeypatch.setattr(Encoder, "_encode", gated)
    return gate

import hashlib
import http.server
import shutil
import threading

import huggingface_hub.constants
import msgspec
import pytest

from natcat_tf.storage import backbones, catalogue
from natcat_tf.storage.names import WEIGHTS
from natcat_tf.storage.saving import save, write_model
from natcat_tf.storage.stored_model import StoredModel
from natcat_tf.zoo import packing


class Server(http.server.ThreadingHTTPServer):
    """Serves `files` on loopback."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files, self.headers, self.redirects = {}, {}, {}
        self.downloads = []
        self.refusals = {"HEAD": [], "GET": []}  # Statuses to answer with first.
        self.breaks_off = self.hides_length = False
        self.before_sending = lambda: None

    def publish(self, repository, files, commit, *tags):
        """Puts files where the Hugging Face client looks for them."""
        for revision in (commit, "main", *tags):
            for name, file in files.items():
                path, content = f"/{repository}/resolve/{revision}/{name}", file.read_bytes()
                self.files[path] = content
                etag = hashlib.sha256(content).hexdigest()
                self.headers[path] = {"X-Repo-Commit": commit, "ETag": etag}

    def stop(self):
        self.shutdown()
        self.server_close()


class Handler(http.server.BaseHTTPRequestHandler):
    def do_HEAD(self):
        server, path = self.server, self.path.partition("?")[0]
        if refusals := server.refusals[self.command]:
            self.send_response(refusals.pop(0))
            self.send_header("Content-Length", "0")
            self.send_header("Retry-After", "3")
            self.end_headers()
            return b""
        content = server.files.get(path, b"")
        self.send_response(302 if path in server.redirects else 200 if content else 404)
        if path in server.redirects:
            self.send_header("Location", server.redirects[path])
        if not server.hides_length:
            self.send_header("Content-Length", str(len(content)))
        for name, value in server.headers.get(path, {}).items():
            self.send_header(name, value)
        self.end_headers()
        return content

    def do_GET(self):
        self.server.downloads.append(self.path)
        self.server.before_sending()
        content = self.do_HEAD()
        self.wfile.write(content[: len(content) // 2] if self.server.breaks_off else content)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch, tmp_path):
    """A web server on loopback, which is also the Hub for the length of the test."""
    server = Server()
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    monkeypatch.setenv("no_proxy", "127.0.0.1,localhost")
    for name, value in {
        "ENDPOINT": server.url,
        "HUGGINGFACE_CO_URL_TEMPLATE": server.url + "/{repo_id}/resolve/{revision}/{filename}",
        "HF_HUB_CACHE": str(tmp_path / "hub"),
        "HF_HUB_OFFLINE": False,
        "HF_HUB_DISABLE_TELEMETRY": True,
        "HF_HUB_DISABLE_IMPLICIT_TOKEN": True,
    }.items():
        monkeypatch.setattr(huggingface_hub.constants, name, value)
    yield server
    server.stop()


@pytest.fixture(autouse=True)
def cache(monkeypatch, tmp_path):
    """The folder of unpacked models, empty for each test."""
    monkeypatch.setenv("NATCAT_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache/models"


@pytest.fixture(scope="session")
def stored(tiny_model_dir):
    return StoredModel.open(tiny_model_dir)


@pytest.fixture(scope="session")
def archive(stored, tmp_path_factory):
    path = tmp_path_factory.mktemp("packed") / "tiny.tar.gz"
    packing.pack(stored, path)
    return path


@pytest.fixture
def variant(stored):
    """Saves the tiny model with changes to its manifest."""

    def write(path, **changes):
        save(stored.with_fields(**changes), path)
        return path

    return write


@pytest.fixture
def shipped(monkeypatch, tmp_path, variant):
    """A zoo of tiny-natcat/1, 2 and 10, and other-natcat/1."""
    root = tmp_path / "shipped"
    for version in (1, 2, 10):
        scores = {"CatEval-10": 0.5 + version / 80}
        variant(root / f"tiny-natcat/{version}", name="tiny-natcat", version=version, scores=scores)
    variant(root / "other-natcat/1", name="other-natcat", description="Not measured.")
    monkeypatch.setattr(catalogue, "ROOT", root)
    return root


@pytest.fixture
def on_public_backbone(server, stored, tmp_path):
    """The tiny model's folder as the zoo has them: its backbone is pinned on the Hub."""
    files = {name: stored.folder / "backbone" / name for name in backbones.BACKBONE_FILES}
    server.publish("tests/backbone", files, "a" * 40)
    pinned = backbones.pin("tests/backbone")
    assert pinned.revision == "a" * 40
    shutil.rmtree(tmp_path / "hub")
    server.downloads.clear()
    manifest = msgspec.structs.replace(stored.manifest, backbone=pinned)
    write_model(tmp_path / "light", manifest, {WEIGHTS: stored.folder / WEIGHTS})
    return tmp_path / "light"

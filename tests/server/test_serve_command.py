import re
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from click.testing import CliRunner
from live_server import client_of, wait_until

from natcat_tf.cli.main import main

# The model reads nothing more until a line comes on standard input, once it has been sent "wait".
HELD = """
import sys
from natcat_tf.cli.main import main
from natcat_tf.models.network_engine import NetworkEngine

def features(engine, texts, bar=None, read=NetworkEngine.features):
    if texts == ["wait"]:
        print("waiting", flush=True)
        input()
    return read(engine, texts, bar)

NetworkEngine.features = features
main()
"""


def test_sigterm_finishes_what_was_accepted(fixed_model, tmp_path):
    fixed_model.save(tmp_path / "news")
    command = [sys.executable, "-c", HELD, "serve", tmp_path / "news", "--port", "0"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, text=True, **pipes) as server, ThreadPoolExecutor() as pool:
        try:
            url, path = re.search(r"(http://127.0.0.1:\d+)(\S+)", server.stderr.readline()).groups()
            assert path == "/v1/models/news:predict"
            client = client_of(url)
            calls = [pool.submit(client.post, path, json={"instances": ["wait"]})]
            server.stdout.readline()
            calls += [pool.submit(client.post, path, json={"instances": ["oil"]}) for _ in range(3)]
            wait_until(lambda: "natcat_waiting_rows 3" in client.get("/metrics").text)
            server.send_signal(signal.SIGTERM)
            wait_until(lambda: is_closed(client))
            _, log = server.communicate("\n", timeout=60)
        finally:
            server.kill()
    assert server.returncode == 0 and "Traceback" not in log
    scores = [call.result().json()["predictions"][0]["score"] for call in calls]
    expected = fixed_model.classify(["wait", "oil", "oil", "oil"])
    assert scores == pytest.approx([each.score for each in expected], abs=1e-4)


def is_closed(client):
    try:
        client.get("/health")
    except httpx.TransportError:
        return True
    return False


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--host", "0.0.0.0"], "NATCAT_API_KEY"),
        (["--host", ""], "--no-api-key"),
        (["--api-key", "k", "--no-api-key"], "Received both"),
        (["--name", "a/b"], "Expected a name"),
        (["export"], "Received an export"),
        ([], "Received one in use"),
    ],
)
def test_what_is_refused_before_a_model_is_loaded(arguments, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("NATCAT_API_KEY", "")
    (tmp_path / "export/1").mkdir(parents=True)
    (tmp_path / "export/1/saved_model.pb").touch()
    with socket.create_server(("127.0.0.1", 0)) as taken:  # So that nothing can start to serve.
        result = CliRunner().invoke(
            main, ["serve", *arguments, "--port", str(taken.getsockname()[1])]
        )
    assert result.exit_code == 1 and message in result.stderr

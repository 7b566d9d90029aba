import contextlib
import re
import subprocess
import sys

from click.testing import CliRunner
from live_server import client_of, wait_until

from natcat_tf.cli.main import main


@contextlib.contextmanager
def natcat_ui(*arguments):
    """Gives a client and the state, once the file is read. It ends with SIGKILL."""
    command = [sys.executable, "-c", "from natcat_tf.cli.main import main; main()", "ui"]
    with subprocess.Popen([*command, *arguments], stderr=subprocess.PIPE, text=True) as server:
        try:
            links = (re.search(r"(http://127.0.0.1:\d+)/#token=(\S+)", s) for s in server.stderr)
            url, token = next(filter(None, links)).groups()
            with client_of(url) as client:
                client.headers["Authorization"] = f"Bearer {token}"
                wait_until(lambda: client.get("/api/state").json()["encoding"]["ready"])
                yield client, client.get("/api/state").json()
        finally:
            server.kill()


def test_a_killed_server_loses_nothing(tiny_model_dir, open_model, tickets, tmp_path):
    open_model.embed("oil")  # Converted here, it starts quickly there.
    arguments = [tickets, "-m", tiny_model_dir, "--no-browser", "--work-folder", tmp_path / "work"]
    with natcat_ui(*arguments, "-c", "id", "-c", "body") as (first, state):
        for action, body in (
            ("AddLabels", {"names": ["oil", "film"]}),
            ("AnswerRow", {"row": 5, "labels": [1]}),
        ):
            reply = first.post(f"/api/{action}?opening={state['opening']}", json=body)
            before = reply.raise_for_status().json()
    with natcat_ui(*arguments) as (second, after):
        assert second.headers["Authorization"] != first.headers["Authorization"]
    assert after["answers"] == 1
    assert (after["labels"], after["file"]) == (before["labels"], before["file"])


def test_a_model_that_would_read_every_row_again_for_each_label_is_refused(tiny_folder, tmp_path):
    arguments = ["--model", str(tiny_folder("one_pass", "bert")), "--work-folder", str(tmp_path)]
    result = CliRunner().invoke(main, ["ui", "--no-browser", *arguments])
    assert result.exit_code == 1 and "Expected a model that embeds" in result.stderr

import contextlib
import os
import sys
import threading

import pytest


@pytest.fixture
def save(tmp_path):
    def save(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def pipe(monkeypatch):
    """Sends bytes to standard input through a real pipe, `step` at a time, and gives its name."""

    def send(end, data, step):
        with contextlib.suppress(BrokenPipeError), open(end, "wb", buffering=0) as file:
            for start in range(0, len(data), step):
                file.write(data[start : start + step])

    def pipe(data, step=4096):
        stack.close()
        read, write = os.pipe()
        sender = threading.Thread(target=send, args=(write, data, step))
        sender.start()
        stack.callback(sender.join)
        monkeypatch.setattr(sys, "stdin", stack.enter_context(open(read)))  # noqa: SIM115
        return "-"

    with contextlib.ExitStack() as stack:
        yield pipe

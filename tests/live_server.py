"""Runs an app on a free loopback port, as the commands do."""

import contextlib
import threading
import time

import httpx

from natcat_tf.server import listening


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.01)


@contextlib.contextmanager
def running(app, port=0):
    """Gives a client of it."""
    server = listening.server_for(app)
    with listening.listen("127.0.0.1", port) as listener:
        url = listening.url_of(listener)
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            wait_until(lambda: server.started)
            with client_of(url) as client:
                yield client
        finally:
            server.should_exit = True
            thread.join(60)


def client_of(url):
    # It speaks no TLS, and loading certificates is slow.
    return httpx.Client(base_url=url, trust_env=False, verify=False, timeout=120)

"""Opens a port, and runs an app on it until it is told to stop."""

import contextlib
import errno
import ipaddress
import signal
import socket
import sys
import threading

import uvicorn
from starlette.types import ASGIApp

OPEN_FILES = 10_240  # Each waiting caller holds one, and some systems start with 256.


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def listen(host: str, port: int) -> socket.socket:
    """Port 0 is any free one."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise OSError(f"Expected a free --port. Received one in use: {port}") from error
        raise OSError(f"Could not listen on {host}, port {port}: {error.strerror}") from error
    # Connections inherit this. Without it, a reply's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def server_for(app: ASGIApp) -> uvicorn.Server:
    """It keeps no access log, since a URL may hold a user's words."""
    config = uvicorn.Config(
        app,
        http="httptools",
        ws="none",
        log_level="warning",
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=75,  # Longer than load balancers keep an idle connection.
    )
    return uvicorn.Server(config)


def run(app: ASGIApp, listener: socket.socket) -> None:
    """On SIGTERM or Ctrl-C it takes no new request, answers those that it has, and returns."""
    _allow_many_connections()
    server = server_for(app)
    if threading.current_thread() is threading.main_thread():
        for number in (signal.SIGTERM, signal.SIGINT):  # uvicorn raises them again as it ends.
            signal.signal(number, lambda *_: setattr(server, "should_exit", True))
    server.run([listener])


def _allow_many_connections() -> None:
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft < OPEN_FILES:
            with contextlib.suppress(ValueError, OSError):
                wanted = OPEN_FILES if hard < 0 else min(hard, OPEN_FILES)
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))

"""Who may call."""

import hmac
from collections.abc import Callable
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from natcat_tf.server.listening import is_loopback
from natcat_tf.server.replies import error_reply

type Check = Callable[[str, Headers], Response | None]  # From a path and headers to any refusal.

# A page may run and load its own files only, and no other page may frame it.
PAGE_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-cache",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    """Middleware that lets a request through only if `check` has no refusal."""

    def __init__(self, app: ASGIApp, check: Check) -> None:
        self.app, self.check = app, check

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = scope["type"] == "http" and self.check(scope["path"], Headers(scope=scope))
        await (refusal or self.app)(scope, receive, send)


def refuse_other_sites(headers: Headers, advice: str = "") -> Response | None:
    """A site in the user's browser can post to loopback, or point its own name there."""
    host = headers.get("host", "")
    try:
        name = urlsplit(f"//{host}").hostname or ""
    except ValueError:
        name = ""
    if not is_loopback(name):
        return error_reply(403, f"Expected the host to be localhost or 127.0.0.1. {advice}".strip())
    if headers.get("origin", f"http://{host}") != f"http://{host}":
        return error_reply(403, "Expected no request from another site's page.")
    return None


def refuse_without(secret: str, headers: Headers, message: str) -> Response | None:
    scheme, _, given = headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer" and hmac.compare_digest(given.encode("latin-1"), secret.encode()):
        return None
    return error_reply(401, message, {"WWW-Authenticate": "Bearer"})

"""JSON in and out, with every error as `{"error": message}`."""

import asyncio
import logging
import traceback
from collections.abc import AsyncIterator, Mapping
from typing import Any

import msgspec
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

MEGABYTE = 2**20
BODY_SECONDS = 60  # A stalled upload must not hold up a stop for ever.


def json_reply(
    content: Any, status: int = 200, headers: Mapping[str, str] | None = None
) -> Response:
    return Response(msgspec.json.encode(content), status, headers, "application/json")


def error_reply(status: int, message: str, headers: Mapping[str, str] | None = None) -> Response:
    return json_reply({"error": message.encode(errors="replace").decode()}, status, headers)


def _refused(_: Request, error: Any) -> Response:
    return error_reply(error.status_code, error.detail, error.headers)


def _gone(*_: object) -> Response:
    return error_reply(499, "The caller hung up.")  # nginx's code; only the metrics see it.


ERROR_HANDLERS: dict[Any, Any] = {HTTPException: _refused, ClientDisconnect: _gone}


def log_failure(error: BaseException) -> None:
    """Its type and where it was raised. Its message might quote a user's text."""
    where = "".join(traceback.format_tb(error.__traceback__))
    logging.getLogger(__name__).error("A request failed with %s:\n%s", type(error).__name__, where)


async def body_parts(request: Request, limit: int) -> AsyncIterator[bytes]:
    """Refuses a body of over `limit` bytes, before reading it if its length is declared."""
    too_large = HTTPException(413, f"Expected at most {limit // MEGABYTE:,} MB. Received more.")
    if int(request.headers.get("content-length") or 0) > limit:
        raise too_large
    size = 0
    async for part in request.stream():
        if (size := size + len(part)) > limit:
            raise too_large
        yield part


async def read_json(request: Request, limit: int, shape: Any = Any) -> Any:
    """Whatever the content type says, as `curl -d` does not say JSON."""
    try:
        async with asyncio.timeout(BODY_SECONDS):
            body = b"".join([part async for part in body_parts(request, limit)])
    except TimeoutError:
        raise HTTPException(408, f"Expected the body within {BODY_SECONDS} seconds.") from None
    try:
        return msgspec.json.decode(body.decode(errors="replace"), type=shape)
    except (msgspec.DecodeError, RecursionError) as error:
        raise HTTPException(400, f"JSON Parse error: {error}") from None

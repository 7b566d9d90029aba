"""The routes, and who may call them."""

import functools
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from starlette.applications import Starlette
from starlette.background import BackgroundTask
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers, UploadFile
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Mount, Route

from natcat_tf.server.guards import Guard, refuse_other_sites, refuse_without
from natcat_tf.server.replies import ERROR_HANDLERS, MEGABYTE, error_reply, json_reply, read_json
from natcat_tf.server.static_files import PageFiles
from natcat_tf.server.ui import results, views
from natcat_tf.server.ui.actions import ACTIONS, Action, Download
from natcat_tf.server.ui.workspace import Workspace

MAX_BODY_BYTES = 2 * MEGABYTE
MAX_UPLOAD_BYTES, MAX_UPLOAD_FILES = 1_024 * MEGABYTE, 100_000


def create_app(space: Workspace, token: str) -> Starlette:
    api = _Api(space)
    routes = [
        Route("/api/state", api.state),
        Route("/api/Upload", api.upload, methods=["POST"]),
        Route("/api/Download", api.download, methods=["POST"]),
        Route("/api/{action}", api.act, methods=["POST"]),
        Mount("/", PageFiles(Path(__file__).with_name("page"))),
    ]
    return Starlette(
        routes=routes,
        middleware=[Middleware(Guard, functools.partial(_refusal, token))],
        exception_handlers=ERROR_HANDLERS | dict.fromkeys((ValueError, OSError), _explained),
    )


class _Api:
    def __init__(self, space: Workspace) -> None:
        self.space = space

    def state(self, _: Request | None = None) -> Response:
        with self.space.lock:
            return json_reply(views.state(self.space), headers={"Cache-Control": "no-store"})

    async def act(self, request: Request) -> Response:
        if not (shape := ACTIONS.get(request.path_params["action"])):
            raise HTTPException(404)
        action: Action = await read_json(request, MAX_BODY_BYTES, shape)

        def do() -> Response:
            with self.space.lock:
                self._check_is_current(request)
                reply = None if action.is_slow else action.do(self.space)
            if action.is_slow:
                reply = action.do(self.space)
            return self.state() if reply is None else json_reply(reply)

        return await run_in_threadpool(do)

    async def upload(self, request: Request) -> Response:
        if not 0 < int(request.headers.get("content-length", 0)) <= MAX_UPLOAD_BYTES:
            raise HTTPException(413, "Expected at most 1 GB. Open more with: natcat ui FILE")
        async with request.form(max_files=MAX_UPLOAD_FILES, max_fields=0) as form:
            parts = [part for part in form.getlist("file") if isinstance(part, UploadFile)]
            files = {part.filename or "": part.file for part in parts}
            id, path = await run_in_threadpool(self.space.store.keep_copy, files)
        await run_in_threadpool(self.space.open, id, path, is_copy=True)
        return await run_in_threadpool(self.state)

    async def download(self, request: Request) -> Response:
        asked: Download = await read_json(request, MAX_BODY_BYTES, Download)
        self._check_is_current(request)
        scratch = tempfile.TemporaryDirectory()
        write: Callable[..., Any] = functools.partial(
            results.write_sorted, self.space, Path(scratch.name), only_sure=asked.only_sure
        )
        try:
            path = await run_in_threadpool(write, asked.suffix)
        except BaseException:
            scratch.cleanup()
            raise
        return FileResponse(path, filename=path.name, background=BackgroundTask(scratch.cleanup))

    def _check_is_current(self, request: Request) -> None:
        if request.query_params.get("opening") != str(self.space.opening):
            raise HTTPException(409, "Another file or column was opened. Nothing was changed.")


def _refusal(token: str, path: str, headers: Headers) -> Response | None:
    """The page's own files need no token, as they hold nothing of the user's."""
    refusal = refuse_other_sites(headers)
    if refusal or not path.startswith("/api/"):
        return refusal
    return refuse_without(token, headers, "Open the link that `natcat ui` printed.")


def _explained(_: Request, error: Exception) -> Response:
    return error_reply(400, str(error))

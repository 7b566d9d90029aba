"""The routes."""

import asyncio
import functools
import re
from pathlib import Path
from typing import Any

import prometheus_client
from starlette.applications import Starlette
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Mount, Route

from natcat_tf.server.guards import Guard, refuse_other_sites, refuse_without
from natcat_tf.server.replies import ERROR_HANDLERS, error_reply, json_reply, read_json
from natcat_tf.server.rest import openapi, protocol
from natcat_tf.server.rest.batcher import Batcher, ModelError, QueueFullError
from natcat_tf.server.rest.limits import MAX_BODY_BYTES, MAX_WAITING_ROWS
from natcat_tf.server.rest.metrics import Counting, Metrics
from natcat_tf.server.rest.servable import Servable, engine_of
from natcat_tf.server.rest.signatures import DEFAULT, signatures_of
from natcat_tf.server.static_files import PageFiles

MODEL_PATH = re.compile(
    r"(?P<name>[^/:]+)(/versions/(?P<version>[0-9]{1,18})|/labels/(?P<label>[^/:]+))?"
    r"(?P<verb>:predict|/metadata)?"
)
WITHOUT_KEY = re.compile(r"/|/health|/openapi\.json|/docs(/.*)?")


def create_app(
    servable: Servable,
    *,
    api_key: str | None = None,
    open_to_all: bool = False,
    max_waiting: int = MAX_WAITING_ROWS,
) -> Starlette:
    """With no key, it answers only to a loopback name, unless it is `open_to_all`."""
    api = _Api(servable, max_waiting)
    described = openapi.describe(*servable[1:], api.signatures, needs_key=bool(api_key))
    routes = [
        Route("/v1/models/{rest:path}", api.model, methods=["GET", "POST"]),
        Route("/health", lambda _: json_reply({"status": "ok"})),
        Route("/metrics", api.report),
        Route("/monitoring/prometheus/metrics", api.report),  # TF Serving's usual path.
        Route("/openapi.json", lambda _: json_reply(described)),
        Route("/", lambda _: RedirectResponse("docs/")),
        Mount("/docs", PageFiles(Path(__file__).with_name("docs"))),
    ]
    middleware = [Middleware(Counting, api.metrics)]
    if api_key or not open_to_all:
        middleware.append(Middleware(Guard, functools.partial(_refusal, api_key)))
    handlers = ERROR_HANDLERS | {QueueFullError: _queue_full, ModelError: _model_failed}
    return Starlette(routes=routes, middleware=middleware, exception_handlers=handlers)


class _Api:
    def __init__(self, servable: Servable, max_waiting: int) -> None:
        self.servable, self.signatures = servable, signatures_of(servable.model)
        self.metrics, self.batcher = Metrics(), Batcher(max_waiting, self._after_batch)
        self.metrics.waiting_rows.set_function(lambda: self.batcher.waiting_rows)
        # So that the first caller waits for nothing that is built on first use.
        self.signatures[DEFAULT].answer([openapi.EXAMPLE])

    async def model(self, request: Request) -> Response:
        path = MODEL_PATH.fullmatch(request.path_params["rest"])
        if not path or (request.method == "POST") != (path["verb"] == ":predict"):
            raise HTTPException(400, f"Malformed request: {request.method} {request.scope['path']}")
        self._check_is_served(path)
        if path["verb"] == ":predict":
            return await self._predict(request)
        if path["verb"] == "/metadata":
            return json_reply(protocol.metadata(*self.servable[1:], self.signatures))
        return json_reply(protocol.status(self.servable.version))

    async def report(self, _: Request) -> Response:
        lines = prometheus_client.generate_latest(self.metrics.registry)
        return Response(lines, media_type=prometheus_client.CONTENT_TYPE_LATEST)

    async def _predict(self, request: Request) -> Response:
        self.batcher.check_room()  # Before any work is spent on the body.
        try:
            asked = protocol.parse_request(
                await read_json(request, MAX_BODY_BYTES), self.signatures
            )
        except ValueError as error:
            raise HTTPException(400, str(error)) from None
        answers = self.batcher.submit(asked.signature, asked.rows)
        hang_up: asyncio.Future[Any] = asyncio.ensure_future(request.receive())
        await asyncio.wait([answers, hang_up], return_when=asyncio.FIRST_COMPLETED)
        hang_up.cancel()
        if answers.cancel():  # It was not done, so nobody is waiting for it.
            raise ClientDisconnect
        return json_reply(asked.reply(answers.result()))

    def _check_is_served(self, path: re.Match[str]) -> None:
        """In TF Serving's words, which some clients' probes look for."""
        name, version = path["name"], path["version"] and int(path["version"])
        if path["label"]:
            raise HTTPException(400, f"Unrecognized servable version label: {path['label']}")
        if name == self.servable.name and version in (None, self.servable.version):
            return
        if path["verb"]:
            wanted = f"Latest({name})" if version is None else f"Specific({name}, {version})"
            raise HTTPException(404, f"Servable not found for request: {wanted}")
        wanted = "any versions" if version is None else f"version {version}"
        raise HTTPException(404, f"Could not find {wanted} of model {name}")

    def _after_batch(self, rows: int) -> None:
        self.metrics.batch_rows.observe(rows)
        # A quick answer would tell one caller what another had sent.
        engine_of(self.servable.model).forget()


def _refusal(api_key: str | None, path: str, headers: Headers) -> Response | None:
    if not api_key:
        return refuse_other_sites(headers, "Behind a proxy, give an API key or --no-api-key.")
    if WITHOUT_KEY.fullmatch(path):
        return None
    return refuse_without(api_key, headers, "Expected the header 'Authorization: Bearer <key>'.")


def _queue_full(*_: object) -> Response:
    return error_reply(503, "The queue is full. Try again later.", {"Retry-After": "1"})


def _model_failed(*_: object) -> Response:
    return error_reply(500, "The model failed on this request. The server's log says where.")

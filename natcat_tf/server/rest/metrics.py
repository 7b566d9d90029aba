"""What Prometheus reads."""

import time

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300)
ROWS = (1, 2, 4, 8, 16, 32, 64, 128)


class Metrics:
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.requests = Counter(
            "natcat_requests", "Predict requests, by status.", ["code"], registry=registry
        )
        self.seconds = Histogram(
            "natcat_request_seconds", "Time to answer one.", buckets=SECONDS, registry=registry
        )
        self.batch_rows = Histogram(
            "natcat_batch_rows", "Rows read together.", buckets=ROWS, registry=registry
        )
        self.waiting_rows = Gauge("natcat_waiting_rows", "Rows in the queue.", registry=registry)


class Counting:
    """Middleware that counts every POST, refused ones too, and times those that are answered."""

    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self.app, self.metrics = app, metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        start = time.perf_counter()

        async def count_and_send(message: Message) -> None:
            if message["type"] == "http.response.start":
                self.metrics.requests.labels(message["status"]).inc()
                if message["status"] == 200:
                    self.metrics.seconds.observe(time.perf_counter() - start)
            await send(message)

        await self.app(scope, receive, count_and_send if scope.get("method") == "POST" else send)

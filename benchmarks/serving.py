"""Loads `natcat serve`: its speed against the same model in process, and what overload does to it.

python -m benchmarks.serving [MODEL] [--seconds 30] [--overload-seconds 600]
"""

import argparse
import asyncio
import collections
import contextlib
import itertools
import json
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import psutil

from benchmarks.workload import BASE, read_workload
from natcat_tf import zoo

CLIENTS = 32
ROUNDS = 3
IN_PROCESS_BATCH = 256


class Caller:
    """One kept-alive connection. An HTTP library's own work would compete for the model's cores."""

    def __init__(self, port: int) -> None:
        self.port, self.streams = port, None

    async def send(self, text: str) -> int:
        self.streams = self.streams or await asyncio.open_connection("127.0.0.1", self.port)
        reader, writer = self.streams
        body = json.dumps({"instances": [text]}).encode()
        writer.write(
            b"POST /v1/models/bench:predict HTTP/1.1\r\nHost: localhost\r\n"
            b"Content-Length: %d\r\n\r\n%s" % (len(body), body)
        )
        head = await reader.readuntil(b"\r\n\r\n")
        await reader.readexactly(int(re.search(rb"content-length: (\d+)", head)[1]))
        return int(head.split()[1])

    def close(self) -> None:
        if self.streams:
            self.streams[1].close()


@contextlib.contextmanager
def serving(model: str, options: list[str]) -> Iterator[tuple[subprocess.Popen, int]]:
    natcat = [sys.executable, "-c", "from natcat_tf.cli.main import main; main()"]
    command = [*natcat, "serve", model, "--name", "bench", "--port", "0", *options]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            for line in server.stderr:
                if port := re.search(r"127\.0\.0\.1:(\d+)", line):
                    yield server, int(port[1])
                    return
            raise SystemExit(line)
        finally:
            server.terminate()


def in_process_speed(model, texts: list[str], seconds: float) -> float:
    start, stream, done = time.perf_counter(), itertools.cycle(texts), 0
    while time.perf_counter() - start < seconds:
        model.engine.forget()
        done += len(model.classify(list(itertools.islice(stream, IN_PROCESS_BATCH))))
    return done / (time.perf_counter() - start)


async def served_speed(port: int, texts: list[str], seconds: float) -> float:
    start, stream = time.perf_counter(), itertools.cycle(texts)

    async def call() -> int:
        done = 0
        with contextlib.closing(Caller(port)) as caller:
            while time.perf_counter() - start < seconds:
                done += await caller.send(next(stream)) == 200
        return done

    done = sum(await asyncio.gather(*(call() for _ in range(CLIENTS))))
    return done / (time.perf_counter() - start)


async def lone_times(model, port: int, texts: list[str]) -> list[tuple[float, float]]:
    """Each text's seconds in process, and through the server."""
    pairs = []
    with contextlib.closing(Caller(port)) as caller:
        for text in texts:
            model.engine.forget()
            await asyncio.sleep(0.05)  # The other process's threads spin for a while.
            start = time.perf_counter()
            model.classify(text)
            own = time.perf_counter() - start
            await asyncio.sleep(0.05)
            start = time.perf_counter()
            assert await caller.send(text) == 200
            pairs.append((own, time.perf_counter() - start))
    return pairs


async def overload(
    server: subprocess.Popen, port: int, texts: list[str], rate: float, seconds: float
) -> tuple[collections.Counter, list[float]]:
    """Sends at `rate` whatever the answers. Gives how each request ended, and megabytes in use."""
    endings, megabytes, process = collections.Counter(), [], psutil.Process(server.pid)

    async def call(text: str) -> None:
        try:
            with contextlib.closing(Caller(port)) as caller:
                endings[await caller.send(text)] += 1
        except OSError, EOFError:
            endings["lost"] += 1

    start, count = time.perf_counter(), int(rate * seconds)
    async with asyncio.TaskGroup() as calls:
        for number, text in enumerate(itertools.islice(itertools.cycle(texts), count)):
            await asyncio.sleep(start + number / rate - time.perf_counter())
            calls.create_task(call(f"{text} {number}"))  # No two are the same.
            if (number + 1) * 10 // count > len(megabytes):
                megabytes.append(process.memory_info().rss / 2**20)
                print(f"  {len(megabytes)}0%: {megabytes[-1]:,.0f} MB", file=sys.stderr)
    return endings, megabytes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", nargs="?", default="e5-natcat")
    parser.add_argument("--precision", choices=["float32", "int8"])
    parser.add_argument("--texts", type=Path, help="one a line; by default, `make bench`'s")
    parser.add_argument("--seconds", type=float, default=30, help="for each side's speed")
    parser.add_argument("--lone-requests", type=int, default=100)
    parser.add_argument("--overload-seconds", type=float, default=600)
    parser.add_argument("--max-queue", default="1024")
    options = parser.parse_args()

    if options.texts:
        texts, labels = options.texts.read_text().splitlines(), ["world", "sports", "business"]
    else:
        from benchmarks.gathering import gather

        gather()
        workload = read_workload()
        texts, labels = workload.texts[BASE.texts].strings, workload.labels[BASE.labels]
    model = zoo.load(options.model, precision=options.precision).with_labels(labels)
    flags = [f"--label={label}" for label in labels] + ["--max-queue", options.max_queue]
    flags += ["--precision", options.precision] if options.precision else []
    with serving(options.model, flags) as (server, port):
        share = options.seconds / ROUNDS  # In turns, so that a drift of the machine hits both.
        speeds = [
            (in_process_speed(model, texts, share), asyncio.run(served_speed(port, texts, share)))
            for _ in range(ROUNDS)
        ]
        own, served = map(statistics.median, zip(*speeds, strict=True))
        print(f"Texts a second: {own:.1f} in process; {served:.1f} served ({served / own:.0%})")

        pairs = asyncio.run(lone_times(model, port, texts[: options.lone_requests]))
        alone = 1000 * statistics.median(own for own, _ in pairs)
        added = 1000 * statistics.median(served - own for own, served in pairs)
        print(f"A lone text: {alone:.1f} ms in process; the server adds {added:.1f} ms")

        load = overload(server, port, texts, 2 * served, options.overload_seconds)
        endings, megabytes = asyncio.run(load)
        refused, answered = endings.pop(503, 0), endings.pop(200, 0)
        print(f"At twice that speed: {answered:,} answered, {refused:,} refused, ", end="")
        print(f"{endings.total():,} lost. MB at each tenth:", *map(round, megabytes))


if __name__ == "__main__":
    main()

"""A bounded queue of callers' rows, which the model reads in shared batches."""

import asyncio
import collections
import dataclasses
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

from natcat_tf.server.replies import log_failure
from natcat_tf.server.rest.limits import MAX_WAITING_CHARACTERS
from natcat_tf.server.rest.signatures import Answer, Row, Signature

# About two seconds of a base-size model, which is the longest that a new caller waits for a turn.
BATCH_ROWS = 128
BATCH_CHARACTERS = 24_000


class QueueFullError(Exception):
    pass


class ModelError(Exception):
    pass


@dataclasses.dataclass(eq=False)
class _Call:
    signature: Signature
    waiting: collections.deque[Row]
    size: int
    done: asyncio.Future[list[Answer]]
    answers: list[Answer] = dataclasses.field(default_factory=list)


type _Batch = dict[_Call, list[Row]]


class Batcher:
    """No caller waits for a batch to fill: a batch is whatever came while the last one ran.

    Args:
        after_batch: called on the model's thread with the number of rows.
    """

    def __init__(self, max_waiting: int, after_batch: Callable[[int], None]) -> None:
        self.max_waiting, self._after_batch = max_waiting, after_batch
        self.waiting_rows = self._waiting_characters = 0
        self._calls: collections.deque[_Call] = collections.deque()
        self._thread = ThreadPoolExecutor(1, "model")
        self._working: asyncio.Task[None] | None = None

    def check_room(self) -> None:
        """A request may overshoot the limit, or small ones would keep a large one out for ever."""
        if (
            self.waiting_rows >= self.max_waiting
            or self._waiting_characters >= MAX_WAITING_CHARACTERS
        ):
            raise QueueFullError

    def submit(self, signature: Signature, rows: Sequence[Row]) -> asyncio.Future[list[Answer]]:
        """Cancelling the future takes the rows out of the queue."""
        self.check_room()
        done = asyncio.get_running_loop().create_future()
        if not rows:
            done.set_result([])
            return done
        call = _Call(signature, collections.deque(rows), len(rows), done)
        done.add_done_callback(lambda _: self._drop(call))
        self._count(rows, 1)
        self._calls.append(call)
        if not self._working or self._working.done():
            self._working = asyncio.create_task(self._work())
        return done

    async def _work(self) -> None:
        while batch := self._take():
            loop = asyncio.get_running_loop()
            results = await loop.run_in_executor(self._thread, self._answer, batch)
            for call, answers in results.items():
                if call.done.done():
                    continue
                if answers is None:
                    call.done.set_exception(ModelError())
                    continue
                call.answers += answers
                if len(call.answers) == call.size:
                    call.done.set_result(call.answers)

    def _take(self) -> _Batch:
        """A row from each caller in turn, so that a large request holds up no small one."""
        batch: _Batch = {}
        rows = characters = 0
        seen: set[str] = set()  # A text or a set of labels that is repeated is read once.
        while self._calls and rows < BATCH_ROWS and characters < BATCH_CHARACTERS:
            call = self._calls.popleft()
            if call.done.done():
                continue
            row = call.waiting.popleft()
            batch.setdefault(call, []).append(row)
            rows, characters = rows + 1, characters + sum(map(len, set(row.values()) - seen))
            seen.update(row.values())
            self._count([row], -1)
            if call.waiting:
                self._calls.append(call)
        return batch

    def _answer(self, batch: _Batch) -> dict[_Call, list[Answer] | None]:
        results: dict[_Call, list[Answer] | None] = {}
        for signature in {call.signature for call in batch}:
            results |= _together({c: rows for c, rows in batch.items() if c.signature is signature})
        self._after_batch(sum(map(len, batch.values())))
        return results

    def _drop(self, call: _Call) -> None:
        if call.waiting and call in self._calls:
            self._calls.remove(call)
        self._count(call.waiting, -1)
        call.waiting.clear()

    def _count(self, rows: Sequence[Row], sign: int) -> None:
        self.waiting_rows += sign * len(rows)
        self._waiting_characters += sign * sum(len(part) for row in rows for part in row.values())


def _together(batch: _Batch) -> dict[_Call, list[Answer] | None]:
    """If the batch fails, each caller's rows are read alone, and only those that fail get None."""
    try:
        rows = [row for own in batch.values() for row in own]
        answers = iter(next(iter(batch)).signature.answer(rows))
        return {call: [next(answers) for _ in own] for call, own in batch.items()}
    except Exception as error:
        if len(batch) == 1:
            log_failure(error)
            return dict.fromkeys(batch)
    return {call: _together({call: own})[call] for call, own in batch.items()}

"""A LiteRT file as a function of arrays, which threads and forked processes can share."""

import ctypes
import os
import threading
import weakref
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import psutil
from ai_edge_litert.interpreter import Interpreter

from natcat_tf.system.muting import muted_if_asked

MAX_THREADS = 8
MAX_COPIED_BYTES = 512 * 2**20  # Each interpreter rearranges the weights for itself.

type Inputs = Sequence[np.ndarray]

_OPEN: weakref.WeakSet[Interpreter] = weakref.WeakSet()


def _never_free_inherited() -> None:
    """Freeing an interpreter waits for its threads, so a fork would hang as it ends."""
    for interpreter in _OPEN:
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(interpreter))


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_never_free_inherited)


class LiteFunction:
    """The vocabulary's table stays in the mapped file, where only the rows in use are read."""

    def __init__(self, path: Path, table_bytes: int) -> None:
        self._path, self._threads = path, _threads()
        copied = (path.stat().st_size - table_bytes) * self._threads
        self._can_copy = self._threads > 1 and copied <= MAX_COPIED_BYTES
        # A fork, as gunicorn makes, has none of its parent's threads and would wait for them.
        self._by_process = {os.getpid(): _Workers(path, self._threads)}

    def map(self, batches: Sequence[Inputs]) -> list[np.ndarray]:
        """A small network runs faster with a batch for each core than with all cores on each."""
        if os.getpid() not in self._by_process:
            self._by_process.setdefault(os.getpid(), _Workers(self._path, self._threads))
        workers = self._by_process[os.getpid()]
        # The cache may have been emptied since, and then no further copy can be opened.
        if self._can_copy and len(batches) >= 4 * self._threads and self._path.exists():
            return list(workers.pool.map(workers.run_alone, batches))
        return [workers.run_together(batch) for batch in batches]


class _Workers:
    def __init__(self, path: Path, threads: int) -> None:
        self.pool = ThreadPoolExecutor(threads)
        self._path, self._shared = path, _open(path, threads)
        self._lock, self._own = threading.Lock(), threading.local()

    def run_together(self, inputs: Inputs) -> np.ndarray:
        with self._lock:
            return self._shared(inputs)

    def run_alone(self, inputs: Inputs) -> np.ndarray:
        if not hasattr(self._own, "run"):
            self._own.run = _open(self._path, 1)
        return self._own.run(inputs)


def _open(path: Path, threads: int) -> Callable[[Inputs], np.ndarray]:
    with muted_if_asked():
        interpreter = Interpreter(str(path), num_threads=threads)
        interpreter.allocate_tensors()
    _OPEN.add(interpreter)
    slots = [found["index"] for found in interpreter.get_input_details()]
    output = interpreter.get_output_details()[0]["index"]

    def run(inputs: Inputs) -> np.ndarray:
        for slot, array in zip(slots, inputs, strict=True):
            interpreter.resize_tensor_input(slot, array.shape)
        interpreter.allocate_tensors()
        for slot, array in zip(slots, inputs, strict=True):
            interpreter.set_tensor(slot, array)
        interpreter.invoke()
        return interpreter.get_tensor(output)

    return run


def _threads() -> int:
    """TensorFlow's setting, or else the cores that this process may use."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else MAX_THREADS
    cores = min(allowed, psutil.cpu_count(logical=False) or 1, MAX_THREADS)
    return int(os.environ.get("TF_NUM_INTRAOP_THREADS") or 0) or cores

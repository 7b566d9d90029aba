"""A LiteRT file as a function of arrays, which threads and forked processes can share."""

import os
import threading
from pathlib import Path

import numpy as np
import psutil
from ai_edge_litert.interpreter import Interpreter

from natcat_tf.muting import muted_if_asked

MAX_THREADS = 8


class LiteFunction:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._by_process: dict[int, tuple[Interpreter, threading.Lock]] = {}
        self._own()

    def _own(self) -> tuple[Interpreter, threading.Lock]:
        """A fork, as gunicorn makes, has none of its parent's threads and would wait for them."""
        if os.getpid() not in self._by_process:
            with muted_if_asked():
                interpreter = Interpreter(str(self._path), num_threads=_threads())
                interpreter.allocate_tensors()
            self._inputs = [found["index"] for found in interpreter.get_input_details()]
            self._output = interpreter.get_output_details()[0]["index"]
            self._by_process[os.getpid()] = interpreter, threading.Lock()
        return self._by_process[os.getpid()]

    def __call__(self, *inputs: np.ndarray) -> np.ndarray:
        interpreter, lock = self._own()
        with lock:
            for index, array in zip(self._inputs, inputs, strict=True):
                interpreter.resize_tensor_input(index, array.shape)
            interpreter.allocate_tensors()
            for index, array in zip(self._inputs, inputs, strict=True):
                interpreter.set_tensor(index, array)
            interpreter.invoke()
            return interpreter.get_tensor(self._output)


def _threads() -> int:
    """TensorFlow's setting, or else the cores that this process may use."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else MAX_THREADS
    cores = min(allowed, psutil.cpu_count(logical=False) or 1, MAX_THREADS)
    return int(os.environ.get("TF_NUM_INTRAOP_THREADS") or 0) or cores

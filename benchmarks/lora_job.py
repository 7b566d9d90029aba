"""The training step that both sides time: e5-natcat's recipe, on one batch of real texts."""

import json
import statistics
import sys
from collections.abc import Callable

import numpy as np

from benchmarks.timing import seconds
from benchmarks.workload import read_workload

RANK, TOP_LAYERS, BATCH = 8, 8, 48
TEXT_TOKENS, LABEL_TOKENS = 32, 2
WARM_UP_STEPS = 2


def batch(
    tokenize: Callable[[list[str]], list[list[int]]],
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Text ids and label ids, with no special tokens or padding, and a label for each text."""
    workload = read_workload()

    def ids(strings: list[str], length: int) -> np.ndarray:
        rows = tokenize(strings)
        return np.array([row[:length] for row in rows if len(row) >= length][:BATCH], np.int32)

    return (
        ids(workload.texts["paragraphs"].strings, TEXT_TOKENS),
        ids(workload.labels[5000], LABEL_TOKENS),
        np.eye(BATCH, dtype=np.float32),
    )


def time_steps(step: Callable[[], float], trained_weights: int) -> None:
    """Prints the figures. The command's argument is how many steps to time."""
    losses: list[float] = []
    steps = WARM_UP_STEPS + int(sys.argv[1])
    times = [seconds(lambda: losses.append(step())) for _ in range(steps)]
    figures = {
        "seconds": statistics.median(times[WARM_UP_STEPS:]),
        "trained_weights": trained_weights,
        "first_loss": losses[0],  # Equal on both sides if they do the same work.
    }
    print(json.dumps(figures))

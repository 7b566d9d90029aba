"""The machine's arithmetic peak: the fastest large matrix product that a library gives."""

import functools
import json
from collections.abc import Callable
from typing import Any

import numpy as np
import openvino
import openvino.opset13 as ops
import torch

from benchmarks.timing import seconds

SIZE = 1536


def rate(product: Callable[[], Any]) -> float:
    """Operations a second. A peak is the best of its repeats."""
    return 2 * SIZE**3 / min(seconds(product) for _ in range(12))


def in_openvino(matrix: np.ndarray, precision: str) -> Callable[[], Any]:
    """It lays its weights out beforehand, as the models' runtimes do."""
    rows = ops.parameter(matrix.shape, np.float32)
    model = openvino.Model([ops.matmul(rows, ops.constant(matrix), False, True)], [rows])
    compiled = openvino.compile_model(model, "CPU", {"INFERENCE_PRECISION_HINT": precision})
    return functools.partial(compiled, matrix, share_outputs=True)


def main() -> None:
    matrix = np.random.default_rng(0).normal(size=(SIZE, SIZE)).astype(np.float32)
    halves, bytes_ = torch.tensor(matrix).bfloat16(), torch.tensor(20 * matrix).to(torch.int8)
    products = {
        "float32": [in_openvino(matrix, "f32"), lambda: matrix @ matrix.T.copy()],
        "bfloat16": [in_openvino(matrix, "bf16"), lambda: halves @ halves.T],
        "int8": [lambda: torch._int_mm(bytes_, bytes_), lambda: torch._int_mm(bytes_, bytes_.T)],
    }
    print(json.dumps({name: max(map(rate, ways)) for name, ways in products.items()}))


if __name__ == "__main__":
    main()

"""How far int8 moves the reader's answers, layer by layer, and which layers to spare."""

import dbm
import fnmatch
import tempfile
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from benchmarks.cascade.reading import Pair, Reader
from natcat_tf.models.decision import sigmoid
from natcat_tf.runtime.lite_function import LiteFunction
from natcat_tf.system.records import digest
from natcat_tf.text.windows import WINDOW_TOKENS


class Rounding(NamedTuple):
    """An error is the mean change in a pair's probability."""

    alone: dict[str, float]  # With only one layer or group in int8.
    sparing: dict[int, float]  # With all in int8 but so many of the worst.
    float32_layers: tuple[str, ...]


class Meter:
    """It converts the network for each measurement, and keeps the results."""

    def __init__(self, reader: Reader, pairs: Sequence[Pair], work: Path) -> None:
        texts, labels = reader.ids(pairs)
        texts = [ids[:WINDOW_TOKENS] for ids in texts]
        self.batches = [
            (np.int32([a]), np.int32([[b]])) for a, b in zip(texts, labels, strict=True)
        ]
        self.network = reader.engine.network
        self.layers = list(self.network.encoder.dense_layers())
        self.runtime, self.work = reader.engine.runtime, work
        self.key, self.exact = digest(reader.stored.fingerprint, pairs), None

    def error(self, rounded: Collection[str]) -> float:
        from natcat_tf.runtime.lite_converter import convert

        with dbm.open(self.work / "int8.sqlite", "c") as cache:
            if (key := digest(self.key, sorted(rounded))) not in cache:
                if self.exact is None:
                    self.exact = sigmoid(np.concatenate(self.runtime.map(self.batches)))
                self.network.float32_layers = [n for n in self.layers if n not in rounded]
                with tempfile.TemporaryDirectory(dir=self.work) as scratch:
                    convert(self.network, "int8", path := Path(scratch, "model.tflite"))
                    found = sigmoid(
                        np.concatenate(LiteFunction(path, table_bytes=0).map(self.batches))
                    )
                cache[key] = repr(float(np.abs(found - self.exact).mean()))
            return float(cache[key])


def measure(meter: Meter, patterns: Sequence[str], tolerance: float) -> Rounding:
    """Spares ever more of the worst, until the error of the rest is within `tolerance`."""
    groups = {each: fnmatch.filter(meter.layers, each) for each in patterns or meter.layers}
    if empty := [pattern for pattern, layers in groups.items() if not layers]:
        raise ValueError(f"Expected patterns of layers such as '*.output'. Received: {empty}")
    alone = {name: meter.error(groups[name]) for name in tqdm(groups, "int8", unit="layer")}
    worst, sparing = sorted(alone, key=alone.__getitem__, reverse=True), {}
    for count in sorted({0, len(worst), *(round(1.5**n) for n in range(12))}):
        spared = {layer for name in worst[:count] for layer in groups[name]}
        sparing[count] = meter.error(set(meter.layers) - spared)
        if sparing[count] <= tolerance or count == len(worst):
            break
    return Rounding(alone, sparing, tuple(name for name in meter.layers if name in spared))

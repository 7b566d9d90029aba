"""From a stored model to its engine, on the runtime that suits this machine."""

import dataclasses
import logging
import threading
from collections.abc import Callable, Sequence
from pathlib import Path

import cachetools

from natcat_tf.models.decision import Calibration, Head
from natcat_tf.models.engine import Engine, Member
from natcat_tf.models.ensemble import OutsideEngine
from natcat_tf.models.kind import Kind
from natcat_tf.models.network import Network, Runtime
from natcat_tf.runtime.lite_runtime import LiteRuntime
from natcat_tf.runtime.tensorflow_runtime import TensorFlowRuntime
from natcat_tf.storage.names import HEAD, LESSONS
from natcat_tf.storage.stored_model import OutsideScorer, StoredModel
from natcat_tf.system.gpu import prepare_gpu
from natcat_tf.system.records import digest

type OpenRuntime = Callable[[StoredModel], Runtime]


def open_runtime(stored: StoredModel) -> Runtime:
    kind, precision = stored.manifest.network, stored.manifest.precision
    return _runtime(kind, stored.backbone_folder(), stored.fingerprint, precision, stored.network)


def open_engine(stored: StoredModel, runtime: OpenRuntime = open_runtime) -> Engine:
    """`runtime` opens each network in it, its members' too."""
    manifest, kind = stored.manifest, stored.manifest.network
    if not kind.takes_labels and (not manifest.fixed or len(manifest.fixed.labels) < 2):
        raise stored.damaged("Expected two labels or more.")
    if kind.non_commercial:
        from natcat_tf.senses import csi

        logging.getLogger(__name__).warning("%s: %s.", manifest.name, csi.MARK)
    engines = [
        OutsideEngine(each.scorer)
        if isinstance(each, OutsideScorer)
        else open_engine(each, runtime)
        for each in stored.members
    ]
    return engine_of(stored, engines, runtime)


def engine_of(
    stored: StoredModel, engines: Sequence[Engine], runtime: OpenRuntime = open_runtime
) -> Engine:
    """`open_engine`, where its members' engines are open already."""
    members = [_member(*pair) for pair in zip(stored.members, engines, strict=True)]
    return stored.manifest.network.engine(_Parts(stored, members, runtime))


def _engine_key(stored: StoredModel) -> str:
    files = {
        name: sum_
        for name, sum_ in stored.manifest.checksums.items()
        if name not in (HEAD, LESSONS)
    }
    return digest(stored.fingerprint, files)


@cachetools.cached(cachetools.LRUCache(2), key=_engine_key, condition=threading.Condition())
def shared_engine(stored: StoredModel) -> Engine:
    """One for a process, since a worker unpickles the same classifier for task after task."""
    return open_engine(stored)


def with_own_labels(stored: StoredModel, engine: Engine) -> tuple[Engine, Head]:
    """The engine and the head of a model that was saved with labels."""
    fixed, arrays = stored.manifest.fixed, stored.arrays(HEAD)
    assert fixed
    labels = (len(fixed.labels),)
    expected = {"bias": labels, "weights": (engine.width, *labels) if engine.width else labels}
    if (found := {name: array.shape for name, array in arrays.items()}) != expected:
        raise ValueError(
            f"{stored.folder / HEAD} is damaged. Expected arrays {expected}. Received: {found}"
        )
    head = engine.head_type(**arrays).with_options(multi_label=fixed.multi_label)
    engine = engine.with_labels(dict(sorted(fixed.labels.items())))
    return engine.with_options(multi_label=fixed.multi_label), head


def _member(stored: StoredModel | OutsideScorer, engine: Engine) -> Member:
    if isinstance(stored, OutsideScorer):
        return Member(engine, Calibration())
    if not stored.manifest.fixed:
        return Member(engine, stored.manifest.calibration)
    engine, head = with_own_labels(stored, engine)
    return Member(engine, stored.manifest.calibration, head.with_options(multi_label=True))


@dataclasses.dataclass(frozen=True)
class _Parts:
    files: StoredModel
    members: Sequence[Member]
    open_runtime: OpenRuntime

    def runtime(self) -> Runtime:
        return self.open_runtime(self.files)

    def untrained(self, kind: Kind) -> Runtime:
        backbone, key = self.files.backbone_folder(), digest(kind, self.files.backbone_checksums)
        return _runtime(kind, backbone, key, "float32", lambda: kind.build(backbone))


def _runtime(
    kind: Kind, backbone: Path, fingerprint: str, precision: str, build: Callable[[], Network]
) -> Runtime:
    def frozen() -> Network:
        (network := build()).encoder.freeze()
        return network

    if precision == "float32" and prepare_gpu():
        return TensorFlowRuntime(frozen())
    return LiteRuntime(fingerprint, precision, kind.family(backbone).tokenizer(backbone), frozen)

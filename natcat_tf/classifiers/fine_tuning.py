"""A classifier's weights as Keras variables, and the classifier that they make afterwards."""

import copy
import zlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from natcat_tf.models.engine import Engine
from natcat_tf.models.graph_reading import GraphReading
from natcat_tf.models.network import Network, Runtime, combined_weights
from natcat_tf.runtime.opening import open_engine, with_own_labels
from natcat_tf.runtime.tensorflow_runtime import TensorFlowRuntime
from natcat_tf.storage.arrays import encode_arrays
from natcat_tf.storage.manifest import FixedLabels
from natcat_tf.storage.names import WEIGHTS
from natcat_tf.storage.stored_model import StoredModel
from natcat_tf.system.lazy import keras, tf
from natcat_tf.text.arrays import Tensor

TRAINS = ("head", "adapters", "all")

LORA_RANK = 8


class FineTuning:
    """It builds networks of its own, so the classifier that it starts from never changes."""

    def __init__(self, stored: StoredModel, train: str) -> None:
        if train not in TRAINS:
            raise ValueError(f'Expected train="head", "adapters" or "all". Received: {train!r}')
        assert stored.manifest.fixed
        self.settings, self.labels = stored.manifest.fixed, list(stored.manifest.fixed.labels)
        self.networks: list[Network] = []

        def runtime(each: StoredModel) -> Runtime:
            self.networks.append(network := each.network())
            _choose_what_trains(network, train)
            return TensorFlowRuntime(network)

        engine, head = with_own_labels(stored, open_engine(stored, runtime))
        self.stored = _with_labelled_members(stored, engine)
        self.graph = engine.graph_features()
        self.head_layer = keras.Layer(name="head", dtype="float32")
        self.head = copy.replace(
            head,
            weights=self._variable(head.weights, "kernel"),
            bias=self._variable(head.bias, "bias"),
        )
        self.head_layer.built = True
        self._checksums = {id(weight): _checksum(weight) for weight in self._weights()}

    def logits(self, texts: Tensor) -> Tensor:
        texts = tf.convert_to_tensor(texts)
        if texts.dtype != tf.string or texts.shape[1:] not in ((), (1,)):
            raise ValueError(
                f"Expected a batch of strings. Received {texts.dtype.name} of shape {texts.shape}."
            )
        reading = GraphReading(self.graph, tf.reshape(texts, [-1]))
        place = {name: column for column, name in enumerate(sorted(self.labels))}
        logits = reading.logits(self.head, self.settings.passage_scoring()).values
        logits = tf.gather(logits, [place[name] for name in self.labels], axis=1)
        return tf.ensure_shape(logits, [None, len(self.labels)])

    def to_stored(self) -> StoredModel:
        changed = [w for w in self._weights() if self._checksums[id(w)] != _checksum(w)]
        if not changed:
            return self.stored
        if not all(np.isfinite(weight.numpy()).all() for weight in changed):
            raise ValueError("Expected finite weights. Received NaN; lower the learning rate.")
        stored = _with_weights(self.stored, iter(self.networks), set(map(id, changed)))
        kernel, bias = (weight.numpy() for weight in self.head_layer.weights)
        head = copy.replace(self.head, weights=kernel, bias=bias)
        # The loss was taken on the logits as they are, so they are now at a temperature of one.
        return stored.with_labels(copy.replace(self.settings, temperature=1.0), head)

    def _variable(self, value: np.ndarray, name: str) -> Any:
        variable = self.head_layer.add_weight(value.shape, "zeros", name=name)
        variable.assign(value)
        return variable

    def _weights(self) -> list[Any]:
        return [w for network in self.networks for w in network.weights] + self.head_layer.weights


def _choose_what_trains(network: Network, train: str) -> None:
    if train == "adapters":
        network.encoder.add_lora(LORA_RANK, seed=0)
    if train == "head":
        network.layer.trainable = False
    for weight in network.idle_weights():
        weight.trainable = False


def _with_labelled_members(stored: StoredModel, engine: Engine) -> StoredModel:
    """Training moves a member's labels too, so each keeps the head that it is trained with."""
    members = []
    for each, member in zip(stored.members, engine.members, strict=True):
        if isinstance(each, StoredModel) and member.head:
            settings = each.manifest.fixed or FixedLabels(
                dict(member.engine.labels), False, None, member.calibration.temperature
            )
            each = _with_labelled_members(each, member.engine).with_labels(settings, member.head)
        members.append(each)
    return copy.replace(stored, members=tuple(members))


def _with_weights(stored: Any, networks: Iterator[Network], changed: set[int]) -> StoredModel:
    """`networks` come in the order in which `open_engine` opens them."""
    if stored.members:
        members = tuple(_with_weights(member, networks, changed) for member in stored.members)
        return copy.replace(stored, members=members)
    network = next(networks)
    if changed.isdisjoint(map(id, network.weights)):
        return stored
    encoder, idle = network.encoder, set(map(id, network.idle_weights())) - changed
    trained = {f"head.{name}": weight for name, weight in network.head.items()}
    trained |= {f"lora.{name}": weight for name, weight in encoder.adapters.items()}
    if not changed.isdisjoint(map(id, encoder.backbone.weights)):
        trained |= {f"backbone.{w.path}": w for w in encoder.backbone.weights if id(w) not in idle}
    arrays = {name: np.asarray(weight.numpy()) for name, weight in trained.items()}
    weights = combined_weights(stored.arrays(WEIGHTS), arrays)
    return stored.with_files({WEIGHTS: encode_arrays(weights)})


def _checksum(weight: Any) -> int:
    return zlib.crc32(np.ascontiguousarray(weight.numpy()))

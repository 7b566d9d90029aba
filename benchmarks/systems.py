"""What is measured: each model, on each back end, at each precision."""

from dataclasses import dataclass
from typing import Literal

from benchmarks.checkpoints import BART, DEBERTA, E5_BASE, E5_SMALL, ROBERTA

ZOO_MODELS = ("mini-natcat", "e5-natcat", "roberta-natcat", "bert-natcat")
SAVED_MODEL, STOCK, PAIR = "e5-natcat-savedmodel", "kerashub-backbone", "roberta-pair"
FLOATS = ("float32", "bfloat16")
# At 100 texts a task, a gap of 2 points between these would be lost in the noise.
FULLY_SCORED = ("mini-natcat", "e5-small-v2")


@dataclass(frozen=True)
class System:
    """One set-up of a model.

    Attributes:
        family: What tables call the model, whatever its set-up.
        runner: Its `Runner`, within `benchmarks`.
        precision: What its matrix products truly compute in.
        reads: How it reads labels: "apart" from the text, in "one_pass" with it, or in a "pair".
        scored: Whether to measure this set-up's accuracy.
        default: Whether it is what `zoo.load` gives unasked.
    """

    family: str
    runner: str
    model: str
    backend: str
    precision: str
    reads: Literal["apart", "one_pass", "pair"] = "apart"
    scored: bool = False
    default: bool = False

    @property
    def name(self) -> str:
        return f"{self.family}/{self.backend}/{self.precision}"

    @property
    def is_peer(self) -> bool:
        return self.runner.startswith("peers.")


def all_systems() -> list[System]:
    graphs = [
        System(SAVED_MODEL, "ours.graphs.SavedModel", "e5-natcat", "tensorflow", "float32"),
        System(STOCK, "ours.graphs.StockBackbone", E5_BASE, "tensorflow", "float32"),
    ]
    return [*_zoo_models(), *_embedders(), *_cross_encoders(), *graphs]


def _zoo_models() -> list[System]:
    from natcat_tf.storage import catalogue
    from natcat_tf.zoo import handles

    manifests = {n: handles.resolve(n).manifest for n in ZOO_MODELS if catalogue.has(n)}
    return [
        System(
            name,
            "ours.zoo_model.ZooModel",
            name,
            "natcat",
            precision,
            reads="apart" if manifest.network.embeds else "one_pass",
            scored=True,
            default=precision == manifest.precision,
        )
        for name, manifest in manifests.items()
        for precision in ("float32", "int8")
    ]


def _embedders() -> list[System]:
    """The back ends agree at one floating precision, so only one of them is scored at each."""
    backends = {"pytorch": FLOATS, "onnx": ("float32", "int8"), "openvino": (*FLOATS, "int8")}
    return [
        System(
            name,
            "peers.embedding.Embedder",
            model,
            backend,
            precision,
            scored=backend == "openvino" or precision == "int8",
        )
        for name, model in (("e5-small-v2", E5_SMALL), ("e5-base-v2", E5_BASE))
        for backend, precisions in backends.items()
        for precision in precisions
    ]


def _cross_encoders() -> list[System]:
    pipelines = [
        System(name, "peers.nli.Pipeline", model, "pytorch", bits, "pair", bits == "bfloat16")
        for name, model in (("bart-large-mnli", BART), ("deberta-v3-zeroshot", DEBERTA))
        for bits in FLOATS
    ]
    pairs = [System(PAIR, "peers.pair.Pair", ROBERTA, "pytorch", bits, "pair") for bits in FLOATS]
    return pipelines + pairs

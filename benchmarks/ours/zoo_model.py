"""A zoo model, used from Python."""

from typing import Any

from benchmarks.runner import Classify, Runner, Score
from benchmarks.systems import System
from natcat_tf import zoo
from natcat_tf.models.student import StudentConfig


class ZooModel(Runner):
    def __init__(self, system: System) -> None:
        precision: Any = system.precision
        self.model = zoo.load(system.model, precision=precision)
        self.fingerprint = self.model.fingerprint

    def scorer(self, labels: list[str], multi_label: bool = False) -> Score:
        return self.model.with_labels(labels).score

    def classifier(self, labels: list[str]) -> Classify:
        return self.model.with_labels(labels).classify

    def forget(self) -> None:
        self.model.engine.forget()

    def tokens(self, text: str, labels: list[str]) -> int:
        engine = self.model.engine
        (ids,) = engine.tokenizer([text])
        if self.model.stored.manifest.network.embeds:
            return len(engine.traits["text_opening"]) + len(ids) + 1
        return len(ids) + 2 + sum(map(len, engine.tokenize_labels(labels)))

    def config(self) -> dict[str, Any]:
        self.folder = self.model.stored.backbone_folder()  # It checks files, so not on loading.
        config, network = super().config(), self.model.stored.manifest.network
        if isinstance(network, StudentConfig):
            config["num_hidden_layers"] = network.layers
        return config

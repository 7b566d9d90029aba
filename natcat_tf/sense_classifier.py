"""The classifier that `natcat train` makes from labelled texts."""

import dataclasses
import itertools
import logging
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple, cast, overload

from natcat_tf.classifiers import inputs
from natcat_tf.system.progress import progress_bar
from natcat_tf.classifiers.fixed_classifier import TEXTS_PER_CHUNK
from natcat_tf.classifiers.fixed_classifier import FixedClassifier
from natcat_tf.senses.gloss_vectors import GlossVectors
from natcat_tf.classifiers.inputs import Text
from natcat_tf.models.sense_fusion import SenseFusion
from natcat_tf.models.softmax_head import SoftmaxHead
from natcat_tf.classifiers.prediction import Prediction
from natcat_tf.models.sense_fusion import SenseEngine
from natcat_tf.senses import Sense
from natcat_tf.senses import csi
from natcat_tf.senses.finder import SenseFinder
from natcat_tf.senses.inventories import BUILT_IN
from natcat_tf.storage.backbones import BACKBONE_FILES
from natcat_tf.models.sense_fusion import INVENTORY
from natcat_tf.storage.manifest import MANIFEST
from natcat_tf.models.sense_fusion import SenseFusionConfig
from natcat_tf.storage.stored_model import StoredModel


class Attended(NamedTuple):
    sense: Sense
    weight: float  # The mean over the heads. A text's weights sum to one.


@dataclasses.dataclass(frozen=True)
class Explanation:
    prediction: Prediction
    domain: str | None
    senses: tuple[Attended, ...]  # The most attended first.


@dataclasses.dataclass(frozen=True, repr=False, eq=False)
class SenseClassifier(FixedClassifier):
    """A fixed-label classifier that also reads the glosses of a text's senses.

    Example:
        news = zoo.load("pwsd-agnews")
        news.classify("Oil tops $50 a barrel").label
        news.explain("Oil tops $50 a barrel").senses[0].sense.gloss
    """

    engine: SenseEngine  # type: ignore[assignment]

    @classmethod
    def open(cls, stored: StoredModel) -> "SenseClassifier":
        manifest = stored.manifest
        config, fixed = cast(SenseFusionConfig, manifest.network), manifest.fixed
        if not fixed or len(fixed.labels) < 2:
            raise ValueError(f"{stored.folder / MANIFEST} is damaged. Expected two labels or more.")
        if manifest.precision != "float32":
            raise ValueError(
                f"Expected float32 for a sense classifier. Received: {manifest.precision}"
            )
        if config.non_commercial:
            logging.getLogger(__name__).warning("%s: %s.", manifest.name, csi.MARK)
        finder = SenseFinder(config.senses, config.nouns, _inventory(stored), config.max_senses)
        network = cast(SenseFusion, stored.network())
        vectors = GlossVectors(stored.backbone_folder(), _backbone_checksums(stored))
        arrays = stored.head((vectors.hidden, len(fixed.labels)))
        head = SoftmaxHead(arrays["weights"], arrays["bias"], fixed.multi_label)
        return cls(stored, SenseEngine(network, finder, vectors), fixed, [], head)

    @property
    def non_commercial(self) -> bool:
        """Whether it uses CSI, whose licence allows nothing else."""
        return cast(SenseFusionConfig, self.stored.manifest.network).non_commercial

    @overload
    def explain(self, texts: Text) -> Explanation: ...  # type: ignore[overload-overlap]
    @overload
    def explain(self, texts: Iterable[Text]) -> list[Explanation]: ...
    def explain(self, texts: Any) -> Explanation | list[Explanation]:
        """`classify`, with each text's domain and the senses that the model attended to."""
        explanations = list(self._explain(inputs.iterate_texts(texts)))
        return explanations[0] if inputs.is_one_text(texts) else explanations

    def with_options(self, **options: Any) -> "SenseClassifier":
        changed = cast(SenseClassifier, super().with_options(**options))
        head = SoftmaxHead(self.head.weights, self.head.bias, changed.settings.multi_label)
        return dataclasses.replace(changed, head=head)

    def export(self, path: str | os.PathLike[str]) -> Path:
        """Writes the next version of a SavedModel. The first one encodes every gloss."""
        from natcat_tf.export.senses import export_senses

        parts = (self.engine.network, self.engine.finder, self.engine.vectors)
        return export_senses(
            Path(path), *parts, self.settings, self.head, non_commercial=self.non_commercial
        )

    def _explain(self, texts: Iterator[str]) -> Iterator[Explanation]:
        with progress_bar("texts", None) as bar:
            while chunk := list(itertools.islice(texts, TEXTS_PER_CHUNK)):
                found = [self.engine.find(text) for text in chunk]
                glosses = [[sense.gloss for sense in each.senses] for each in found]
                features, attention = self.engine.run(self.engine.inputs(chunk, glosses), bar)
                rows = zip(self._predict(features), found, attention.tolist(), strict=True)
                for prediction, each, weights in rows:
                    senses = sorted(map(Attended, each.senses, weights), key=lambda a: -a.weight)
                    yield Explanation(prediction, each.domain, tuple(senses))


def _inventory(stored: StoredModel) -> str:
    """A manifest may name no file but the model's own."""
    named = cast(SenseFusionConfig, stored.manifest.network).inventory
    if named in BUILT_IN:
        return named
    if named != INVENTORY or INVENTORY not in stored.manifest.checksums:
        raise ValueError(
            f"{stored.folder / MANIFEST} is damaged. Expected the inventory csi, lexnames or a "
            f"listed {INVENTORY}. Received: {named!r:.100}"
        )
    return str(stored.folder / INVENTORY)


def _backbone_checksums(stored: StoredModel) -> dict[str, str]:
    if pinned := stored.manifest.backbone:
        return {name: pinned.checksums[name] for name in BACKBONE_FILES}
    return {name: stored.manifest.checksums[f"backbone/{name}"] for name in BACKBONE_FILES}

"""A classifier's `discover`, on top of `learning`."""

import contextlib
import functools
import importlib.resources
import itertools
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from natcat_tf.classifiers import inputs
from natcat_tf.classifiers.encoded_texts import EncodedTexts, encode
from natcat_tf.classifiers.reading import read_logits
from natcat_tf.classifiers.topic import Topic
from natcat_tf.learning import discovery
from natcat_tf.learning.naming import PLAIN_FAMILIARITY, Names
from natcat_tf.models.dual_encoder import DualEncoderEngine
from natcat_tf.models.engine import Engine
from natcat_tf.runtime.opening import shared_engine
from natcat_tf.storage import catalogue
from natcat_tf.storage.manifest import FixedLabels
from natcat_tf.storage.names import CATEGORIES
from natcat_tf.storage.stored_model import StoredModel
from natcat_tf.system.cache import cache_dir
from natcat_tf.system.records import digest
from natcat_tf.system.replacing import replace_file

if TYPE_CHECKING:
    from natcat_tf.classifiers.fixed_classifier import FixedClassifier

COMMON_CATEGORIES = 4_000  # Rarer ones make poor labels.


def discover(
    stored: StoredModel,
    engine: Engine,
    texts: Any,
    n_labels: int | None,
    labelled: FixedClassifier | None = None,
    *,
    cache: bool = False,
) -> list[Topic]:
    """With a `labelled` classifier, only among the texts that none of its labels fits."""
    if n_labels is not None:
        n_labels = inputs.check_count(n_labels, "n_labels", discovery.MAX_LABELS)
    stored, engine = _dual_encoder(stored, engine)
    encoded = encode(stored, engine, texts, cache=cache)
    if not (readable := ~encoded.features.blank).any():
        raise ValueError("Expected texts to find labels for. Received none that is not blank.")
    open_rows = readable & ~_fits(labelled, encoded) if labelled else readable
    groups = discovery.discover(
        encoded.pile,
        encoded.texts,
        np.flatnonzero(open_rows),
        n_labels,
        _known_names(stored, engine),
        functools.partial(_embed_names, engine),
        _taken_names(labelled.settings) if labelled else [],
    )
    total = int(readable.sum())
    return [Topic(name, len(rows) / total, rows.tolist()) for name, rows in groups]


def _dual_encoder(stored: StoredModel, engine: Engine) -> tuple[StoredModel, DualEncoderEngine]:
    """The model itself, or else the one that it tags with."""
    manifest = stored.manifest
    if manifest.network.embeds:
        return stored, cast(DualEncoderEngine, engine)
    if manifest.retriever:
        stored = StoredModel.open(catalogue.find(manifest.retriever))
        stored = stored.with_precision(manifest.precision)
        return _dual_encoder(stored, shared_engine(stored))
    if stored.members and isinstance(first := stored.members[0], StoredModel):
        return _dual_encoder(first, engine.members[0].engine)
    raise ValueError(
        f"Expected a model that can discover labels, such as e5-natcat. Received: {stored.name}"
    )


def _fits(classifier: FixedClassifier, texts: EncodedTexts) -> np.ndarray:
    """For each text, whether it was taught a label, or one passes when scored by itself."""
    independent = classifier.with_options(multi_label=True, min_score=None)
    passes = [
        independent.settings.decide(each.values).passes.any(axis=1)
        for each in read_logits(independent, texts)
    ]
    taught = [row for row, columns in classifier.lessons.found_in(texts.pile).items() if columns]
    return np.concatenate(passes) | np.isin(texts.pile.first_copy, taught)


def _taken_names(settings: FixedLabels) -> list[str]:
    groups = dict.fromkeys(itertools.chain(*settings.ancestors.values()))
    return [*settings.labels, *settings.labels.values(), *groups]


def _known_names(stored: StoredModel, engine: DualEncoderEngine) -> Names:
    """NatCat's commonest categories, and the labels of the written tasks."""
    written = (importlib.resources.files(discovery) / "names.txt").read_text(encoding="utf-8")
    familiarity = dict.fromkeys(written.splitlines(), PLAIN_FAMILIARITY)
    if stored.has(CATEGORIES):
        lines = stored.read(CATEGORIES).decode().splitlines()
        counts = dict(line.split("\t") for line in itertools.islice(lines, COMMON_CATEGORIES))
        logs = np.log(np.array(list(counts.values()), float))
        familiarity |= zip(counts, (logs - logs.min()).tolist(), strict=True)
    names = [name for name in familiarity if ":" not in name]  # In a labels file, it ends a name.
    vectors = _cached_vectors(stored, engine, names)
    return Names(names, vectors, np.array([familiarity[name] for name in names]))


def _cached_vectors(stored: StoredModel, engine: DualEncoderEngine, names: list[str]) -> np.ndarray:
    path = cache_dir("names") / f"{digest(stored.fingerprint, names)}.npy"
    with contextlib.suppress(FileNotFoundError, ValueError, EOFError):  # Absent or damaged.
        return np.load(path)
    vectors = _embed_names(engine, names)
    with replace_file(path) as new, new.open("wb") as file:
        np.save(file, vectors)
    return vectors


def _embed_names(engine: DualEncoderEngine, names: Sequence[str]) -> np.ndarray:
    return engine.label_vectors(engine.tokenize_labels(names))

"""A tiny classifier of any registered kind, made from nothing but what the kind declares."""

import functools
import types

import numpy as np
import pytest
import tiny_models

from natcat_tf import zoo
from natcat_tf.models.decision import Calibration
from natcat_tf.senses import finder
from natcat_tf.senses.lexicon import Lexicon
from natcat_tf.senses.voting import Entry
from natcat_tf.storage import saving
from natcat_tf.storage.arrays import encode_arrays
from natcat_tf.storage.manifest import FixedLabels, Manifest
from natcat_tf.storage.names import HEAD, WEIGHTS
from natcat_tf.storage.stored_model import StoredModel

LABELS = ["sports", "business", "film"]  # Not sorted, as a head's columns are.
# Where a default does not fit a tiny backbone, or so few labels.
OPTIONS = {"student": {"layers": 1}, "cascade": {"labels_read": 2}}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:  # Its gradients take long to trace, and an ensemble's cover members.
        if "learns_in_keras" in item.name and item.name.endswith("[cascade]"):
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="module", autouse=True)
def made_up_wordnet():
    nouns = {"team": "sport", "match": "sport", "oil": "money", "bank": "money"}
    entries = [Entry(f"{noun}.n.01", f"the {noun} news", (d,)) for noun, d in nouns.items()]
    places = {noun: (place,) for place, noun in enumerate(nouns)}
    lexicon = Lexicon({noun: noun for noun in nouns}, places, entries, "A made-up licence.")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(finder, "load_lexicon", lambda _: lexicon)
        yield


def with_random_weights(stored, backbone):
    kind, random = stored.manifest.network, np.random.default_rng(0)
    weights = {
        name: value + random.normal(0, 0.1 * bool(value.ndim), value.shape).astype("float32")
        for name, value in kind.build(backbone).trained_weights().items()
        if name.startswith("head.")
    }
    files = {f"backbone/{file.name}": file for file in backbone.iterdir()}
    stored = stored.with_files(files | {WEIGHTS: encode_arrays(weights)})
    if kind.takes_labels:
        return stored
    shapes = {"weights": (tiny_models.HIDDEN, len(LABELS)), "bias": (len(LABELS),)}
    head = {name: random.normal(0, 0.3, shape).astype("float32") for name, shape in shapes.items()}
    fixed = FixedLabels({name: name for name in LABELS}, False, None, 1.0)
    return stored.with_files({HEAD: encode_arrays(head)}).with_fields(fixed=fixed)


@pytest.fixture(scope="session")
def of_kind(tmp_path_factory, tiny_backbone, tiny_folder):
    """Gives the `folder`, the loaded `model`, and that with labels as `fixed`."""

    @functools.cache
    def make(kind_class):
        kind = kind_class(**OPTIONS.get(kind_class.__struct_config__.tag, {}))
        folder = tmp_path_factory.mktemp("kinds") / kind.tag
        members = [("dual", "bert"), ("one_pass", "roberta")] if kind.combines else []
        manifest = Manifest(
            name=kind.tag,
            network=kind,
            backbone=None,
            members=len(members),
            calibration=Calibration(slope=0.9, bias=0.2, temperature=0.8),
        )
        members = tuple(StoredModel.open(tiny_folder(*member)) for member in members)
        stored = StoredModel(folder, manifest, {}, members)
        saving.save(
            stored if members else with_random_weights(stored, tiny_backbone("bert")), folder
        )
        model = zoo.load(folder)
        fixed = model.with_labels(LABELS) if kind.takes_labels else model
        return types.SimpleNamespace(kind=kind, folder=folder, model=model, fixed=fixed)

    return make

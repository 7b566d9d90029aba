"""Opening an ensemble, from a list of handles or from its saved folder."""

import dataclasses
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from natcat_tf.storage.ensembles import ENSEMBLE
from natcat_tf.storage.ensembles import read_ensemble
from natcat_tf.storage import catalogue


def is_ensemble(handle: object) -> bool:
    if not isinstance(handle, str | os.PathLike):
        return isinstance(handle, list | tuple)
    is_zoo_name = isinstance(handle, str) and catalogue.has(handle)
    return not is_zoo_name and os.path.isfile(os.path.join(os.path.expanduser(handle), ENSEMBLE))


def load_ensemble(handle: Any, load: Callable[[Any], Any]) -> Any:
    """An `Ensemble`; with fixed labels if it was saved with them, or if one of its models has."""
    from natcat_tf.ensemble import Ensemble
    from natcat_tf.ensemble import ensemble_of
    from natcat_tf.models.decision import Head

    if isinstance(handle, list | tuple):
        return ensemble_of([load(each) for each in handle])
    folder = Path(handle).expanduser()
    stored = read_ensemble(folder)
    models = [load(folder / str(number + 1)) for number in range(stored.models)]
    if not stored.fixed:
        return ensemble_of(models)
    head = Head(np.array(stored.weights, np.float32), np.array(stored.bias, np.float32))
    fixed = Ensemble(models).with_labels(stored.fixed.labels)
    return dataclasses.replace(fixed, settings=stored.fixed, head=head)

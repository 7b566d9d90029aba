"""From predictions among labels to predictions within their groups."""

import functools
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from natcat_tf.classifiers.prediction import NestedPrediction, Prediction
from natcat_tf.models.hierarchy import Hierarchy
from natcat_tf.storage.manifest import FixedLabels


def nested(
    predictions: Iterable[Prediction],
    logits: np.ndarray,
    settings: FixedLabels,
    hierarchy: Hierarchy,
) -> Iterator[NestedPrediction]:
    labels = len(hierarchy.labels)
    if settings.multi_label:
        decision = settings.decide(logits)
        totals = hierarchy.maxima(decision.scores)
    else:
        decision = settings.decide_with_groups(logits, hierarchy)
        totals = decision.scores[:, labels:]
    for row, (flat, best) in enumerate(zip(predictions, decision.best.tolist(), strict=True)):
        label, score, passing = flat.label, flat.score, flat.labels
        if best >= labels:
            label, score = hierarchy.names[best], float(decision.scores[row, best])
            passing = (label,)
        scores: Any = functools.partial(_with_groups, flat, hierarchy.groups, totals[row])
        path = () if label is None else hierarchy.paths[label]
        yield NestedPrediction(label, score, scores, passing, flat.truncated, path)


def _with_groups(flat: Prediction, groups: list[str], totals: np.ndarray) -> dict[str, float]:
    order = np.argsort(-totals, kind="stable").tolist()
    return flat.scores and flat.scores | {groups[i]: float(totals[i]) for i in order}

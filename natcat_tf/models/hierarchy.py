"""Labels within groups. Only labels are scored; a group's score follows from theirs."""

from collections.abc import Mapping, Sequence

import numpy as np

from natcat_tf.models.decision import Decision
from natcat_tf.text.arrays import Tensor, operations

# For each label that is in a group, the groups on the way down to it.
type Ancestors = Mapping[str, tuple[str, ...]]


class Hierarchy:
    """Its `names` are the labels, in the order of a decision's columns, and then the groups."""

    def __init__(self, labels: Sequence[str], ancestors: Ancestors) -> None:
        self.paths = {name: (*ancestors.get(name, ()), name) for name in labels}
        members: dict[str, list[int]] = {}
        for column, name in enumerate(labels):
            for depth, group in enumerate(above := ancestors.get(name, ()), 1):
                members.setdefault(group, []).append(column)
                self.paths[group] = above[:depth]
        self.labels, self.groups = list(labels), list(members)
        self.names = [*labels, *members]
        self._depths = np.array([len(self.paths[group]) for group in members], np.float32)
        self._columns = np.concatenate(list(members.values()))
        self._sizes = np.array([len(columns) for columns in members.values()])

    def totals(self, scores: Tensor) -> Tensor:
        """[texts, groups]: the sum of each group's scores, for labels that compete."""
        ops = operations(scores)
        if ops is np:
            return np.minimum(self._reduced(np.add, scores), 1)
        owners = np.repeat(np.arange(len(self.groups)), self._sizes)
        members = ops.take(ops.transpose(scores), self._columns, axis=0)
        return ops.minimum(ops.transpose(ops.segment_sum(members, owners, len(self.groups))), 1.0)

    def maxima(self, scores: np.ndarray) -> np.ndarray:
        """[texts, groups]: the best of each group's scores, for independent labels."""
        return self._reduced(np.maximum, scores)

    def with_groups(self, decision: Decision, min_score: float | None) -> Decision:
        """Over `names`. Where the best label misses `min_score`, the deepest sure group is best.

        Args:
            decision: among competing labels, and made without `min_score`.
        """
        scores, best, passes = decision[:3]
        ops, totals = operations(scores), self.totals(scores)
        fits, bar = ops.take_along_axis(passes, best[:, None], axis=1), min_score or 0.0
        label_is_sure = ops.take_along_axis(scores, best[:, None], axis=1)[:, 0] >= bar
        sure = ops.logical_and(totals >= bar, fits)
        deepest = ops.argmax(ops.where(sure, self._depths + totals / 2, 0.0), axis=1)
        stops = ops.logical_and(ops.any(sure, axis=1), ops.logical_not(label_is_sure))
        return decision._replace(
            scores=ops.concatenate([scores, totals], axis=1),
            best=ops.where(stops, len(self.labels) + deepest, best),
            passes=ops.concatenate([ops.logical_and(passes, scores >= bar), sure], axis=1),
        )

    def _reduced(self, combine: np.ufunc, scores: np.ndarray) -> np.ndarray:
        starts = np.cumsum(self._sizes) - self._sizes
        return combine.reduceat(scores[:, self._columns], starts, axis=1)

"""The NatCat paper's baselines, each with `score(texts, labels)`. Start at `load`."""

from natcat_tf.baselines.loading import load

__all__ = ["load"]

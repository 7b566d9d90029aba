"""TFDS builders for NatCat, CatEval, Reuters and WSD. Importing this package registers them."""

from tfds_builders.loading import builder, examples, names, prepare, read

__all__ = ["builder", "examples", "names", "prepare", "read"]

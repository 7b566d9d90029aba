from tfds_builders.cateval.builder import CatEval

__all__ = ["CatEval"]

from tfds_builders.natcat.builder import NatCat

__all__ = ["NatCat"]

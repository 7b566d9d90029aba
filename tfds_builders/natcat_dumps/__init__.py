from tfds_builders.natcat_dumps.builder import NatCatDumps

__all__ = ["NatCatDumps"]

from tfds_builders.wsd.builder import Wsd

__all__ = ["Wsd"]

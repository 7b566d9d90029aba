from tfds_builders.reuters.builder import Reuters

__all__ = ["Reuters"]

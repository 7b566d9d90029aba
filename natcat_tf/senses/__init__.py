"""Sense inventories and partial word-sense disambiguation. No TensorFlow."""

from natcat_tf.senses.wordnet import load_wordnet

__all__ = ["load_wordnet"]

"""Sense inventories and partial word-sense disambiguation. No TensorFlow."""

from natcat_tf.senses.inventories import Inventory, load_inventory
from natcat_tf.senses.partial_wsd import disambiguate
from natcat_tf.senses.voting import Disambiguation, Sense
from natcat_tf.senses.wordnet import load_wordnet

__all__ = ["Disambiguation", "Inventory", "Sense", "disambiguate", "load_inventory", "load_wordnet"]

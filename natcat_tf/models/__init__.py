"""Keras models and tokenizing: tensors in, scores out."""

"""Runs networks, in LiteRT or TensorFlow. Start at `opening.open_engine`."""

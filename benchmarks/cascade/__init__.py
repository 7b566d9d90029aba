"""Chooses a cascade's settings and writes its folder. Start at `python -m benchmarks.cascade`."""

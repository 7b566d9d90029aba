"""Measures `discover`, `review`, `adapt`, `calibrate`, `audit` and `ask`. See `__main__`."""

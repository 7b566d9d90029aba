"""The PWSD paper's experiments."""

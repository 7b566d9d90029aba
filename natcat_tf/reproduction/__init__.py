"""The papers' experiments: which recipes to train, and how to tabulate their evaluations."""

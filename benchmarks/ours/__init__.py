"""Our systems, and stock KerasHub. These modules run in the project's environment."""

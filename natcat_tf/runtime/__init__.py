"""Ways to run a network on token ids. Start at `choosing.open_runtime`."""

"""What the benchmark needs of a system."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

type Score = Callable[[list[str]], np.ndarray]
type Classify = Callable[[list[str]], Any]


class Runner:
    """A loaded system. Whatever depends on the labels alone is done once, and is not timed."""

    folder: Path  # Holds the backbone's config.json.
    batch_sizes: tuple[int, ...] = ()  # To try; none if the system makes its own batches.
    chosen_batch_size: int | None = None
    compiles_shapes = False  # Whether the first batch of each shape is much slower.
    fingerprint: str | None = None

    @property
    def batch_size(self) -> int:
        return self.chosen_batch_size or self.batch_sizes[0]

    def scorer(self, labels: list[str], multi_label: bool = False) -> Score:
        """A function from texts to scores, [texts, labels]."""
        raise NotImplementedError

    def classifier(self, labels: list[str]) -> Classify:
        """A function from texts to answers. This is what is timed."""
        score = self.scorer(labels)
        return lambda texts: [labels[best] for best in score(texts).argmax(axis=1)]

    def forget(self) -> None:
        """Drops whatever it remembers of earlier texts."""

    def tokens(self, text: str, labels: list[str]) -> int:
        """How many go through the network to classify `text`, without padding."""
        raise NotImplementedError

    def operations(self, text: str, labels: list[str]) -> int:
        """The multiplications and additions of the blocks' dense layers, to classify `text`."""
        return 2 * block_weights(self.config()) * self.tokens(text, labels)

    def config(self) -> dict[str, Any]:
        return json.loads((self.folder / "config.json").read_bytes())


def block_weights(config: dict[str, Any]) -> int:
    if config["model_type"] == "bart":  # Its decoder reads the pair too, and attends twice.
        width = config["d_model"]
        encoder = config["encoder_layers"] * (4 * width + 2 * config["encoder_ffn_dim"])
        return width * (
            encoder + config["decoder_layers"] * (8 * width + 2 * config["decoder_ffn_dim"])
        )
    width = config["hidden_size"]
    return width * config["num_hidden_layers"] * (4 * width + 2 * config["intermediate_size"])


def by_length(score: Score, texts: list[str]) -> np.ndarray:
    """`score(texts)`, computed from the shortest to the longest, so that batches pad little."""
    order = np.argsort([len(text) for text in texts], kind="stable")
    return score([texts[row] for row in order])[order.argsort()]


def batches(items: list, size: int) -> list[list]:
    return [items[start : start + size] for start in range(0, len(items), size)]

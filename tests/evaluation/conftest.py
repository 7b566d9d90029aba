import numpy as np
import pytest


class Overlap:
    """Scores a label by the words that it shares with the text, and records its calls."""

    temperature = 0.5

    def __init__(self, fingerprint=None):
        self.fingerprint = fingerprint
        self.scored = []
        self.adaptations = []

    def score(self, texts, labels):
        self.scored += texts
        wordings = labels.values() if isinstance(labels, dict) else labels
        bags = [set(words.lower().split()) for words in wordings]
        words = [set(text.lower().split()) for text in texts]
        return np.array([[len(bag & text) - 0.5 for bag in bags] for text in words])

    def adapt(self, texts, labels, targets=None, multi_label=False):
        """Adds each example's words to its label. With no answers, it swaps the wordings round."""
        self.adaptations.append((texts, targets, multi_label))
        names = list(labels)
        wordings = dict(zip(names, names if targets else names[::-1], strict=True))
        for text, target in zip(texts, targets or (), strict=False):
            wordings[target] += f" {text}"
        return self.with_labels(wordings)

    def with_labels(self, labels):
        return Fixed(labels)


class Fixed:
    def __init__(self, wordings):
        self.wordings = wordings
        self.labels = tuple(wordings)

    def score(self, texts):
        return Overlap().score(texts, self.wordings)


@pytest.fixture(scope="session")
def overlap():
    return Overlap

"""Which texts and labels each step sees. A batch is a function of the seed and the step."""

import random
from collections.abc import Sequence

import numpy as np

from natcat_tf.models.dual_encoder import DualEncoder
from natcat_tf.models.network import Network
from natcat_tf.text.arrays import Tensor
from natcat_tf.text.tokenizer import PAD, pad
from natcat_tf.text.windows import MAX_LABEL_TOKENS
from natcat_tf.text.wording import MAX_TEXT_CHARACTERS
from natcat_tf.training.batch import IGNORED, Batch
from natcat_tf.training.corpus import Corpus
from natcat_tf.training.grouping import batches_by_length
from natcat_tf.training.loss import text_losses
from natcat_tf.training.recipe import Training

JOINTS = (" ", " ", " and ", " & ", " or ", ", ")


class Sampler:
    """A batch holds one source's texts, of about one length.

    Labels of another source would be too easy to rule out, and padding would be wasted work.
    """

    def __init__(
        self, corpora: list[Corpus], network: Network, settings: Training, epochs: int = 1
    ) -> None:
        self.corpora, self.network, self.settings = corpora, network, settings
        rng = random.Random(settings.seed)
        self.plan: list[tuple[Corpus, list[int]]] = []
        for _ in range(epochs):
            epoch = [(c, rows) for c in corpora for rows in self._group_by_length(c, rng)]
            rng.shuffle(epoch)
            self.plan += epoch

    def __len__(self) -> int:
        return len(self.plan)

    def _group_by_length(self, corpus: Corpus, rng: random.Random) -> list[list[int]]:
        size, count = self.settings.batch_size, len(corpus.documents)
        if corpus.ordered:
            return [
                [(first + row) % count for row in range(size)] for first in range(0, count, size)
            ]
        return batches_by_length(
            count, size, rng, lambda rows: map(len, self._text_ids(corpus, rows))
        )

    def parts_at(self, step: int, parts: int) -> list[Batch]:
        return self.batch_at(step).split(parts)

    def losses(self, *arrays: Tensor, seed: Tensor) -> Tensor:
        text_ids, label_ids, targets = arrays
        return text_losses(self.network(text_ids, label_ids, seed=seed), targets, self.settings)

    def batch_at(self, step: int) -> Batch:
        corpus, rows = self.plan[step]
        rng = random.Random(f"{self.settings.seed} {step}")
        # A text whose own label is withheld shows what "other" and "none" mean.
        withheld = [rng.random() < self.settings.catch_all for _ in rows]
        build = self._shared_labels if isinstance(self.network, DualEncoder) else self._own_labels
        label_ids, targets = build(corpus, rows, withheld, rng)
        text_ids = self._text_ids(corpus, rows)
        if getattr(self.network, "layout", None) == "pair":  # The limit is on the whole pair.
            marks = 2 + len(self.network.tokenizer.between_ids)
            room = corpus.data.max_tokens - marks - (label_ids != PAD).sum(axis=2).max(axis=1)
            text_ids = [ids[: max(1, size)] for ids, size in zip(text_ids, room, strict=True)]
        return Batch(pad(text_ids), label_ids, targets)

    def _shared_labels(
        self, corpus: Corpus, rows: list[int], withheld: list[bool], rng: random.Random
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each text's label is a negative for the others."""
        shown = [corpus.positives[row] for row, out in zip(rows, withheld, strict=True) if not out]
        extra = rng.choices(corpus.negatives, k=self.settings.negatives)
        labels = list(dict.fromkeys([*shown, *extra]))
        labels, targets = self._join_some(corpus, labels, _targets(corpus, rows, labels), rng)
        if self.settings.catch_all:
            fitting = (targets == 1) | (targets == IGNORED)
            unmatched = np.array(withheld) & ~fitting.any(axis=1)
            labels.append(rng.choice(corpus.catch_alls))
            targets = np.column_stack([targets, unmatched])
        return self._label_ids(labels), targets.astype(np.float32)

    def _own_labels(
        self, corpus: Corpus, rows: list[int], withheld: list[bool], rng: random.Random
    ) -> tuple[np.ndarray, np.ndarray]:
        width = 1 + self.settings.negatives
        names: list[str] = []
        targets = np.full((len(rows), width), IGNORED, np.float32)
        for place, (row, out) in enumerate(zip(rows, withheld, strict=True)):
            labels = [] if out else [corpus.positives[row]]
            labels += self.negatives(corpus, row, rng)[: 2 * width] or [corpus.positives[row]]
            worded = [self._perhaps_listed(corpus, label, rng) for label in labels]
            labels, fits = self._join_some(corpus, worded, _targets(corpus, [row], labels), rng)
            labels = labels[:width]
            targets[place, : len(labels)] = fits[0, :width]
            labels += [""] * (width - len(labels))
            if self.settings.catch_all:
                labels[-1], targets[place, -1] = rng.choice(corpus.catch_alls), out
            names += labels
        return self._label_ids(names).reshape(len(rows), width, -1), targets

    def _perhaps_listed(self, corpus: Corpus, label: str, rng: random.Random) -> str:
        """Makes descriptions such as "invoices, refunds, charges".

        A scorer that never sees them takes words that match each other for a match with the text.
        """
        if not (self.settings.listed and corpus.related and rng.random() < self.settings.listed):
            return label
        related = corpus.related(label)
        parts = [label, *rng.sample(related, min(len(related), rng.randint(2, 4)))]
        rng.shuffle(parts)
        return rng.choice((" ", ", ")).join(parts)

    def _join_some(
        self, corpus: Corpus, labels: list[str], targets: np.ndarray, rng: random.Random
    ) -> tuple[list[str], np.ndarray]:
        """Makes labels such as "food and drink", which fit where either part does."""
        if corpus.data.labels in ("keywords", "tones"):
            return labels, targets
        names, columns, left = [], [], list(range(len(labels)))
        while left:
            parts = [left.pop(0)]
            if left and rng.random() < self.settings.joined:
                parts.insert(rng.randrange(2), left.pop())
            best, worst = targets[:, parts].max(axis=1), targets[:, parts].min(axis=1)
            names.append(rng.choice(JOINTS).join(labels[part] for part in parts))
            columns.append(np.where((worst == IGNORED) & (best < 0.5), IGNORED, best))
        return names, np.column_stack(columns)

    def negatives(self, corpus: Corpus, row: int, rng: random.Random) -> list[str]:
        count = self.settings.negatives
        drawn = list(corpus.documents[row].negatives) if corpus.data.negatives == "given" else []
        if corpus.near_misses:
            near = corpus.near_misses[row]
            drawn += rng.sample(near, min(len(near), count // 3))
        drawn += rng.choices(corpus.negatives, k=8 * count)
        known = _known(corpus, row)
        return [name for name in dict.fromkeys(drawn) if name not in known]

    def _text_ids(self, corpus: Corpus, rows: Sequence[int]) -> list[list[int]]:
        texts = [corpus.documents[row].text[:MAX_TEXT_CHARACTERS] for row in rows]
        return [ids[: corpus.data.max_tokens] for ids in self.network.tokenizer(texts)]

    def _label_ids(self, names: list[str]) -> np.ndarray:
        return pad([ids[:MAX_LABEL_TOKENS] for ids in self.network.label_ids(names)])


def _known(corpus: Corpus, row: int) -> set[str]:
    return {corpus.positives[row], *corpus.documents[row].categories}


def _targets(corpus: Corpus, rows: list[int], labels: list[str]) -> np.ndarray:
    """A text's other categories are neither right nor wrong."""
    targets = np.array([[name == corpus.positives[row] for name in labels] for row in rows], float)
    known = [_known(corpus, row) for row in rows]
    others = np.array([[name in fitting for name in labels] for fitting in known]) & (targets == 0)
    if corpus.soft_targets:
        targets += corpus.soft_weight * (corpus.soft_targets(rows, labels) - targets)
    return np.where(others, IGNORED, targets)

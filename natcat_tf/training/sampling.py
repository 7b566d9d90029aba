"""Which texts and labels each step sees. A batch is a function of the seed and the step."""

import collections
import random
from collections.abc import Callable, Sequence

import numpy as np

from natcat_tf.models.network import Network
from natcat_tf.text.arrays import Tensor
from natcat_tf.text.tokenizer import PAD, pad
from natcat_tf.text.windows import MAX_LABEL_TOKENS
from natcat_tf.text.wording import MAX_TEXT_CHARACTERS
from natcat_tf.training.batch import IGNORED, UNTAUGHT, Batch
from natcat_tf.training.category_labels import own_labels, shared_labels
from natcat_tf.training.corpus import Corpus
from natcat_tf.training.grouping import batches_by_length
from natcat_tf.training.loss import imitation_losses, text_losses
from natcat_tf.training.narrowing import narrow
from natcat_tf.training.recipe import Training
from natcat_tf.training.task_corpus import TaskCorpus

type Source = Corpus | TaskCorpus
# A teacher's logits [texts, labels], for texts that it cuts to so many tokens.
type Teach = Callable[[Sequence[str], int, Sequence[str]], np.ndarray]


class Sampler:
    """A batch holds one source's texts, of about one length.

    Labels of another source would be too easy to rule out, and padding would be wasted work.
    """

    def __init__(
        self,
        corpora: Sequence[Source],
        network: Network,
        settings: Training,
        epochs: int = 1,
        teach: Teach | None = None,
    ) -> None:
        self.corpora, self.network, self.settings, self.teach = corpora, network, settings, teach
        rng = random.Random(settings.seed)
        self.plan: list[tuple[Source, list[int]]] = []
        for _ in range(epochs):
            epoch = [(c, rows) for c in corpora for rows in self._group_by_length(c, rng)]
            rng.shuffle(epoch)
            self.plan += epoch
        self.vocabulary = _vocabulary(corpora) if teach else []

    def __len__(self) -> int:
        return len(self.plan)

    def _group_by_length(self, corpus: Source, rng: random.Random) -> list[list[int]]:
        def lengths(rows: Sequence[int]) -> list[int]:
            return list(map(len, self._text_ids(corpus, rows)))

        size, count = self.settings.batch_size, len(corpus.texts)
        if isinstance(corpus, TaskCorpus):
            return corpus.batches(size, rng, lengths(range(count)))
        if corpus.ordered:
            return [
                [(first + row) % count for row in range(size)] for first in range(0, count, size)
            ]
        return batches_by_length(count, size, rng, lengths)

    def parts_at(self, step: int, parts: int) -> list[Batch]:
        return self.batch_at(step).split(parts)

    def losses(self, *arrays: Tensor, seed: Tensor) -> Tensor:
        text_ids, label_ids, targets, taught = arrays
        logits = self.network(text_ids, label_ids, seed=seed)
        losses = text_losses(logits, targets, self.settings)
        if self.teach:
            losses += self.settings.imitation * imitation_losses(logits, taught)
        return losses

    def batch_at(self, step: int) -> Batch:
        corpus, rows = self.plan[step]
        rng = random.Random(f"{self.settings.seed} {step}")
        label_ids, targets, taught = self._labels(corpus, rows, rng)
        text_ids = self._text_ids(corpus, rows)
        if getattr(self.network, "layout", "one_pass") != "one_pass":  # The limit is on the pair.
            marks = 2 + len(self.network.tokenizer.between_ids)
            room = corpus.data.max_tokens - marks - (label_ids != PAD).sum(axis=2).max(axis=1)
            text_ids = [ids[: max(1, size)] for ids, size in zip(text_ids, room, strict=True)]
        return Batch(pad(text_ids), label_ids, targets, taught)

    def _labels(
        self, corpus: Source, rows: list[int], rng: random.Random
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        settings = self.settings
        if isinstance(corpus, TaskCorpus):
            labels, targets = corpus.labels_for(rows, settings.strangers, rng)
        elif self.network.shares_labels or self.teach:
            labels, targets = shared_labels(corpus, rows, settings, rng)
        else:
            labels, targets = own_labels(corpus, rows, settings, rng)
            label_ids = self._label_ids(labels).reshape(*targets.shape, -1)
            return label_ids, targets, np.full_like(targets, UNTAUGHT)
        labels, targets, taught = self._with_teacher(corpus, rows, labels, targets, rng)
        if self.network.shares_labels:
            return self._label_ids(labels), targets, taught
        catch_all = isinstance(corpus, Corpus) and bool(settings.catch_all)
        noise = np.random.default_rng(rng.getrandbits(64))
        columns, targets, taught = narrow(targets, taught, 1 + settings.negatives, catch_all, noise)
        return self._label_ids([*labels, ""])[columns], targets, taught

    def _with_teacher(
        self,
        corpus: Source,
        rows: list[int],
        labels: list[str],
        targets: np.ndarray,
        rng: random.Random,
    ) -> tuple[list[str], np.ndarray, np.ndarray]:
        """A teacher can judge any label, so it is also asked about those of all the sources."""
        if not (self.teach and corpus.data.taught):
            return labels, targets, np.full_like(targets, UNTAUGHT)
        labels = [*rng.choices(self.vocabulary, k=len(rows)), *labels]
        targets = np.pad(targets, ((0, 0), (len(rows), 0)), constant_values=IGNORED)
        texts = corpus.originals if isinstance(corpus, TaskCorpus) else corpus.texts
        taught = self.teach([texts[row] for row in rows], corpus.data.max_tokens, labels)
        return labels, targets, taught.astype(np.float32)

    def _text_ids(self, corpus: Source, rows: Sequence[int]) -> list[list[int]]:
        texts = [corpus.texts[row][:MAX_TEXT_CHARACTERS] for row in rows]
        return [ids[: corpus.data.max_tokens] for ids in self.network.tokenizer(texts)]

    def _label_ids(self, names: list[str]) -> np.ndarray:
        return pad([ids[:MAX_LABEL_TOKENS] for ids in self.network.label_ids(names)])


def _vocabulary(corpora: Sequence[Source]) -> list[str]:
    """The taught sources' labels, each the more often as the root of its count is higher."""
    counts = collections.Counter(name for c in corpora if c.data.taught for name in c.names)
    return [name for name, count in counts.items() for _ in range(round(count**0.5))]

"""A source of small tasks, in which each text is asked its own task's question."""

import collections
import math
import random

import numpy as np

from natcat_tf.training.batch import IGNORED
from natcat_tf.training.questions import RELATIVE, draw_question, draw_style
from natcat_tf.training.recipe import Data
from natcat_tf.training.tasks import Task

BANDS_PER_DOUBLING = 1.5  # Of length. Texts of one band share batches.
MAX_REPEATS = 3  # A name that more tasks have may well fit another task's text.


class TaskCorpus:
    def __init__(self, data: Data, tasks: list[Task]) -> None:
        self.data, self.tasks = data, tasks
        self.texts = [text for task in tasks for text in task.texts]
        self.originals = [task.original or text for task in tasks for text in task.texts]
        self.fits = [fits for task in tasks for fits in task.fits]
        self.owners = [number for number, task in enumerate(tasks) for _ in task.texts]
        sorting = [task for task in tasks if len(task.texts) > 1]  # Not the premises.
        self.names = [words for task in sorting for label in task.labels for words in label[:2]]
        counts = collections.Counter(self.names)
        self.rare_names = [
            words
            for task in sorting
            if len(task.labels) > 3
            for label in task.labels
            for words in label[:2]
            if counts[words] <= MAX_REPEATS and not RELATIVE.match(label[0])
        ]

    def batches(self, size: int, rng: random.Random, lengths: list[int]) -> list[list[int]]:
        """Within a band of lengths a task's texts stay together, so that they share its labels."""
        bands = [int(BANDS_PER_DOUBLING * math.log2(max(n, 8))) for n in lengths]
        count = len(self.texts)
        wanted = math.ceil((self.data.texts or count) / size)
        batches: list[list[int]] = []
        while len(batches) < wanted:
            turns = rng.sample(range(len(self.tasks)), len(self.tasks))
            keys = [(band, turns[owner]) for band, owner in zip(bands, self.owners, strict=True)]
            rows = [row % count for row in range(count + -count % size)]
            rng.shuffle(rows)  # Or a large task would give batches of one label.
            rows.sort(key=keys.__getitem__)
            once = [rows[first : first + size] for first in range(0, len(rows), size)]
            batches += rng.sample(once, len(once))
        return batches[:wanted]

    def labels_for(
        self, rows: list[int], strangers: int, rng: random.Random
    ) -> tuple[list[str], np.ndarray]:
        """Labels, and targets [rows, labels].

        Another task's label may fit a text by chance, so it is ignored, but for so many
        `strangers`: rare names, which are taken not to.
        """
        questions, others = {}, {}
        style = draw_style(rng)  # One for the batch, or descriptions would pad all its names.
        for owner in dict.fromkeys(self.owners[row] for row in rows):
            questions[owner] = draw_question(self.tasks[owner], style, rng)
        columns: dict[str, int] = {}
        for option in (option for question in questions.values() for option in question):
            columns.setdefault(option.words, len(columns))
        for name in rng.sample(self.rare_names, min(strangers, len(self.rare_names))):
            others[name] = columns.setdefault(name, len(columns))
        targets = np.full((len(rows), len(columns)), IGNORED, np.float32)
        targets[:, list(others.values())] = 0
        for target, row in zip(targets, rows, strict=True):
            for option in questions[self.owners[row]]:
                target[columns[option.words]] = option.fits(self.fits[row])
        return list(columns), targets

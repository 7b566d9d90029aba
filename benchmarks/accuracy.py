"""Each system's CatEval-10 on the same cut texts. Scores are cached, so a stopped run resumes."""

import contextlib
import copy
import dataclasses
import functools
import statistics
from collections.abc import Sequence

import numpy as np
from tqdm import tqdm

from benchmarks.checkpoints import REVISIONS
from benchmarks.cutting import cut
from benchmarks.remote import Remote
from benchmarks.runner import batches, by_length
from benchmarks.systems import FULLY_SCORED, System
from benchmarks.workload import TOKEN_LIMIT
from natcat_tf.evaluation import Suite, Task, cateval_tasks, evaluate
from natcat_tf.evaluation.cateval import GROUPS, STANDARD_SAMPLE
from natcat_tf.evaluation.scoring import score_texts

SMALL_SAMPLE = 100
PIECE = 10


class NotCachedError(Exception):
    pass


@functools.cache
def standard_sample() -> Suite:
    suite = cateval_tasks([name for name in GROUPS if name != "nytimes"])
    if suite.left_out:
        raise FileNotFoundError(f"Expected all of CatEval-10. Received none of {suite.left_out}")
    return suite


@functools.cache
def sample(count: int) -> list[Task]:
    """The first `count` texts of each task, cut."""
    return [
        copy.replace(task, texts=cut(list(task.texts[:count]), TOKEN_LIMIT), gold=task.gold[:count])
        for task in standard_sample()
    ]


@dataclasses.dataclass
class RemoteScorer:
    remote: Remote | None  # None: only what is cached.
    fingerprint: str
    multi_label: bool

    def score(self, texts: list[str], labels: Sequence[str]) -> list[list[float]]:
        if self.remote is None:
            raise NotCachedError
        return self.remote.call("score", texts=texts, labels=labels, multi_label=self.multi_label)


@dataclasses.dataclass
class InPieces:
    """Caches a few texts of one length at a time, as a slow peer takes minutes over a task."""

    scorer: RemoteScorer

    def score(self, texts: list[str], labels: Sequence[str]) -> np.ndarray:
        def in_order(texts: list[str]) -> np.ndarray:
            pieces = tqdm(batches(texts, PIECE), leave=False, delay=5, disable=None)
            return np.concatenate(
                [score_texts(self.scorer, piece, labels, cache=True, title="") for piece in pieces]
            )

        return by_length(in_order, texts)


def accuracies(system: System, *, compute: bool) -> dict[str, float]:
    """CatEval-10 by the texts a task. Without `compute`, only those whose scores are cached."""
    counts = [SMALL_SAMPLE]
    # A peer in float32 takes minutes over the whole sample, and is never its fastest set-up.
    if system.family in FULLY_SCORED and not (system.is_peer and system.precision == "float32"):
        counts.append(STANDARD_SAMPLE)
    found = {}
    with Remote(system) as remote:
        weights = REVISIONS[system.model] if system.is_peer else remote.call("fingerprint")

        def score(task: Task) -> float:
            fingerprint = f"{system.name} {weights}"
            scorer = RemoteScorer(remote if compute else None, fingerprint, task.multi_label)
            return evaluate(InPieces(scorer) if system.reads == "pair" else scorer, task).mean

        for count in counts:
            with contextlib.suppress(NotCachedError):
                found[str(count)] = statistics.fmean(map(score, sample(count)))
    return found

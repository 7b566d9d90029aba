"""Each step of learning, on one task."""

import time
from collections.abc import Iterable
from typing import Any

import numpy as np
from sklearn.cluster import KMeans
from sklearn.metrics import normalized_mutual_info_score

from benchmarks.learning.results import Figures
from benchmarks.learning.tasks import Task

ROUNDS, ROWS_A_ROUND = 5, 20
SEEDS = range(10)
SPLITS, SAMPLE, ACCURACY = 200, 500, 0.9
FLIPPED = 0.1


def discover(model: Any, task: Task) -> Figures:
    pile, truth = model.encode(task.train.texts, cache=True), task.train.answers
    count, groups = len(set(truth)), np.zeros(len(truth), int)
    for number, topic in enumerate(topics := model.discover(pile, n_labels=count)):
        groups[topic.rows] = number
    plain = (KMeans(count, n_init=10, random_state=seed) for seed in SEEDS[:3])
    return {
        "nmi": normalized_mutual_info_score(truth, groups),
        "k-means": np.mean(
            [
                normalized_mutual_info_score(truth, k.fit_predict(pile.features.values))
                for k in plain
            ]
        ),
        "names": [topic.label for topic in topics],
    }


def review(model: Any, task: Task) -> Figures:
    """Macro-F1 on the test file. `review` has no randomness, so it runs once."""
    pile, test = (model.encode(split.texts, cache=True) for split in (task.train, task.test))

    def f1(classifier: Any) -> float:
        return task.test.macro_f1([each.label for each in classifier.classify(test)])

    start = model.adapt(pile, task.labels)

    def taught(count: int, seed: int) -> float:
        return f1(
            start.adapt(pile, targets=_only(task.train.answers, task.random_rows(count, seed)))
        )

    def in_rounds(seed: int) -> float:
        """Each round is a file of its own, so earlier texts are not at hand."""
        classifier = start
        for rows in np.split(np.array(task.random_rows(200, seed)), ROUNDS):
            texts = model.encode([pile[row] for row in rows], cache=True)
            classifier = classifier.adapt(texts, targets=list(task.train.answers[rows]))
        return f1(classifier)

    return {
        "no answers": f1(start),
        "100 reviewed": f1(reviewed(model, task, pile)),
        "100 random": np.mean([taught(100, seed) for seed in SEEDS]),
        "200 random": np.mean([taught(200, seed) for seed in SEEDS]),
        "200 in rounds": np.mean([in_rounds(seed) for seed in SEEDS]),
        "all answers": taught(len(pile), 0),
    }


def review_time(model: Any, task: Task) -> Figures:
    """CPU time to encode the pile, learn in rounds and classify the test file, with no cache."""
    model.engine.forget()
    start = time.process_time()
    reviewed(model, task, model.encode(task.train.texts)).classify(task.test.texts)
    return {"seconds": time.process_time() - start}


def reviewed(model: Any, task: Task, pile: Any) -> Any:
    classifier = model.adapt(pile, task.labels)
    for _ in range(ROUNDS):
        rows = classifier.review(pile, ROWS_A_ROUND)
        classifier = classifier.adapt(pile, targets=_only(task.train.answers, rows))
    return classifier


def calibrate(model: Any, task: Task) -> Figures:
    """After `review`, untaught rows of both files are split into a sample and the rest.

    The promise is judged on the rest, as is the best bar in hindsight.
    """
    classifier = reviewed(model, task, model.encode(task.train.texts, cache=True))
    pool = model.encode(task.train.texts + task.test.texts, cache=True)
    truth, guesses = np.append(task.train.answers, task.test.answers), classifier.classify(pool)
    scores = np.array([guess.score if guess.label else -1 for guess in guesses])
    right = np.array([guess.label for guess in guesses], object) == truth
    untaught = np.flatnonzero(~classifier.was_taught(pool))
    if len(untaught) < 2 * SAMPLE:
        return {}
    met, kept, best = [], [], []
    for seed in range(SPLITS):
        sample, rest = np.split(np.random.default_rng(seed).permutation(untaught), [SAMPLE])
        try:
            sure = classifier.calibrate(pool, _only(truth, sample), accuracy=ACCURACY)
        except ValueError:
            continue
        keeps = rest[scores[rest] >= sure.min_score]
        met.append(right[keeps].mean() >= ACCURACY)
        kept.append(len(keeps) / len(rest))
        best.append(most_kept(scores[rest], right[rest], ACCURACY))
    figures = {
        "accuracy": right[untaught].mean(),
        "could keep": most_kept(scores[untaught], right[untaught], ACCURACY),
        "promised": len(met),
        "met": int(sum(met)),
    }
    return figures | ({"kept": np.mean(kept), "hindsight": np.mean(best)} if met else {})


def most_kept(scores: np.ndarray, right: np.ndarray, accuracy: float) -> float:
    """The largest share that any bar keeps at this accuracy."""
    order, counts = np.argsort(-scores), np.arange(1, len(scores) + 1)
    is_a_bar = np.append(np.diff(scores[order]) < 0, True)
    good = is_a_bar & (np.cumsum(right[order]) / counts >= accuracy)
    return float(counts[good].max(initial=0) / len(scores))


def audit(model: Any, task: Task) -> Figures:
    """Each flip goes to another label at random. A list under a tenth long counts as padded."""
    pile, truth = model.encode(task.train.texts, cache=True), task.train.answers
    classifier, tenth, found = model.with_labels(task.labels), round(FLIPPED * len(truth)), []
    for seed in SEEDS[:3]:
        random, answers = np.random.default_rng(seed), truth.copy()
        for row in (flipped := random.permutation(len(truth))[:tenth]):
            answers[row] = str(random.choice([name for name in task.labels if name != truth[row]]))
        found.append(np.isin(classifier.audit(pile, list(answers))[:tenth], flipped).sum() / tenth)
    return {"flips": np.mean(found)}


def _only(answers: np.ndarray, rows: Iterable[int]) -> list[str | None]:
    chosen = set(rows)
    return [answer if row in chosen else None for row, answer in enumerate(answers)]

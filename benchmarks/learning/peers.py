"""BERTopic and SetFit on the same tasks, in an environment of their own.

make .venv/learners/installed
.venv/learners/bin/python -m benchmarks.learning.peers everyday
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
from sklearn.metrics import normalized_mutual_info_score

from benchmarks.learning import results
from benchmarks.learning.results import Figures
from benchmarks.learning.tasks import FAMILIES, QUICK_HELP, Task, read_suite

MINI_LM = "sentence-transformers/all-MiniLM-L6-v2"  # BERTopic's default.
PAIRS_AN_ANSWER = 20  # The SetFit paper's. Its default, every pair, takes about twice as long.
MAX_TOKENS = 64  # While it trains.


def bertopic(task: Task) -> Figures:
    """At its defaults, where outliers are one group; and with its own remedies for both."""
    from bertopic import BERTopic
    from sentence_transformers import SentenceTransformer

    texts, truth = task.train.texts, task.train.answers
    vectors, found = SentenceTransformer(MINI_LM).encode(texts), []
    for seed in range(3):
        np.random.seed(seed)
        default, _ = (model := BERTopic()).fit_transform(texts, vectors)
        groups = model.reduce_topics(texts, len(set(truth)) + (-1 in default)).topics_
        if -1 in groups:
            groups = model.reduce_outliers(texts, groups, strategy="embeddings", embeddings=vectors)
        found.append([normalized_mutual_info_score(truth, each) for each in (default, groups)])
    return dict(zip(("nmi", "given the number"), np.mean(found, axis=0), strict=True))


def setfit(task: Task) -> Figures:
    """On the first of the random samples that `adapt` gets. Its time includes the test file."""
    from datasets import Dataset
    from setfit import SetFitModel, Trainer, TrainingArguments

    rows, model = task.random_rows(100, seed=0), SetFitModel.from_pretrained(MINI_LM)
    texts, answers = [task.train.texts[row] for row in rows], list(task.train.answers[rows])
    start = time.process_time()
    with tempfile.TemporaryDirectory() as folder:
        arguments = TrainingArguments(
            folder,
            num_iterations=PAIRS_AN_ANSWER,
            max_length=MAX_TOKENS,
            save_strategy="no",
            report_to="none",
            show_progress_bar=False,
        )
        Trainer(model, arguments, Dataset.from_dict({"text": texts, "label": answers})).train()
    guesses = list(map(str, model.predict(task.test.texts)))
    return {"100 random": task.test.macro_f1(guesses), "seconds": time.process_time() - start}


def main() -> None:
    peers = {"BERTopic": ("discover", bertopic), "SetFit": ("review", setfit)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite")
    parser.add_argument("--only", nargs="+", choices=peers, default=list(peers))
    parser.add_argument("--tasks", nargs="+")
    parser.add_argument("--results", type=Path, default=results.RESULTS)
    parser.add_argument("--quick", action="store_true", help=QUICK_HELP)
    options = parser.parse_args()
    suite = options.suite + " (quick)" * options.quick
    for system in options.only:
        measure, run = peers[system]
        for task in read_suite(options.suite, options.tasks, options.quick):
            if task.family in FAMILIES:
                key = (suite, system, measure, task.name)
                results.record(options.results, key, figures := run(task))
                print(*key, figures, flush=True)


if __name__ == "__main__":
    main()

"""The time of further questions, and the memory of each command on a large file."""

import collections
import csv
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.learning.results import Figures
from benchmarks.learning.tasks import Task, data_folder
from natcat_tf.text.wording import plain_label

TEXTS, REPEATS = 100, 3
MORE_QUESTIONS = {"mood": ["angry", "calm", "glad"], "urgent": "needs an answer today"}
ROWS, WORDS, LABELS, FEW_LABELS, ANSWERS = 100_000, 8, 1_000, 20, 5_000
COMMANDS = {
    "discover": "discover pile.csv",
    "adapt, 1,000 labels": "adapt pile.csv --labels-file labels.txt -o many",
    "review, 1,000 labels": "review pile.csv -m many -o review.xlsx",
    "adapt, 1,000 labels and 5,000 answers": "adapt pile.csv -m many --target-column some -o more",
    "audit, 20 labels": "audit pile.csv --target-column few -o doubts.xlsx",
    "classify, 1,000 labels": "classify pile.csv -m more -o sorted.csv",
}
# A child's peak includes its parent's size at the fork, so a small process stands between.
USAGE = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, stdout=-3);"
    "use = resource.getrusage(resource.RUSAGE_CHILDREN); print(use.ru_maxrss, sum(use[:2]))"
)


def ask(model: Any, task: Task) -> Figures:
    """The CPU time of three questions over that of one. Each is the least of its repeats."""
    one = {"label": task.labels}
    asking = [model.with_questions(questions) for questions in (one, one | MORE_QUESTIONS)]
    seconds: list[list[float]] = [[], []]
    for _ in range(REPEATS):
        for questionnaire, own in zip(asking, seconds, strict=True):
            model.engine.forget()
            start = time.process_time()
            questionnaire.ask(task.train.texts[:TEXTS])
            own.append(time.process_time() - start)
    return {"three over one": min(seconds[1]) / min(seconds[0])}


def memory(handle: str) -> Iterator[tuple[str, Figures]]:
    """On the starts of NatCat's Reddit titles. Only the first command has to encode them."""
    with tempfile.TemporaryDirectory() as folder:
        _write_pile(Path(folder))
        for name, line in COMMANDS.items():
            model = [] if "-m" in line.split() else ["-m", handle]
            natcat = [str(Path(sys.executable).with_name("natcat")), *line.split(), *model]
            command = [sys.executable, "-c", USAGE, *natcat, "-c", "text", "--precision", "int8"]
            kilobytes, seconds = subprocess.check_output(command, cwd=folder).split()
            yield name, {"GB": int(kilobytes) * 1024 / 1e9, "seconds": float(seconds)}


def _write_pile(folder: Path) -> None:
    rows = []
    for path in sorted((data_folder() / "natcat").glob("reddit.train.tsv*.data")):
        with path.open(encoding="utf-8", newline="\n") as file:
            for category, *_, text in (line.split("\t") for line in file):
                rows.append((" ".join(text.split()[:WORDS]), plain_label(category).lower()))
    ranked = collections.Counter(category for _, category in rows if category[0].isalpha())
    labels = {name: rank for rank, (name, _) in enumerate(ranked.most_common(LABELS))}
    (folder / "labels.txt").write_text("\n".join(labels), encoding="utf-8")
    with (folder / "pile.csv").open("w", encoding="utf-8", newline="") as file:
        writer, answered = csv.writer(file), 0
        writer.writerow(["text", "some", "few"])
        for text, category in rows[:ROWS]:
            answered += category in labels
            some = category if category in labels and answered <= ANSWERS else ""
            few = category if labels.get(category, LABELS) < FEW_LABELS - 1 else "other"
            writer.writerow([text, some, few])

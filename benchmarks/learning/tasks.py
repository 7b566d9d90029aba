"""A suite's tasks. The peers' environment reads them too, so this needs nothing of ours."""

import json
import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sklearn.metrics import f1_score

FAMILIES = ("topic", "intent")
QUICK_ROWS, QUICK_WORDS = 500, 48  # The files are shuffled.
QUICK_HELP = f"cut texts to {QUICK_WORDS} words, and test on {QUICK_ROWS} rows"


@dataclass(frozen=True)
class Split:
    texts: list[str]
    answers: np.ndarray  # The name of each text's first label; empty if it has none.
    all_answers: list[list[str]]

    @classmethod
    def read(cls, path: Path, quick: bool) -> Split:
        with path.open(encoding="utf-8") as file:
            rows = [json.loads(line) for line in file]
        rows = rows[:QUICK_ROWS] if quick and path.stem == "test" else rows
        texts = [_start(row["text"]) if quick else row["text"] for row in rows]
        first = np.array([next(iter(row["labels"]), "") for row in rows], object)
        return cls(texts, first, [row["labels"] for row in rows])

    def macro_f1(self, guesses: list[str | None]) -> float:
        """Over the labels that it has."""
        given, labels = [guess or "" for guess in guesses], sorted(set(self.answers))
        return float(f1_score(self.answers, given, labels=labels, average="macro"))


@dataclass(frozen=True)
class Task:
    """`train` stands for the user's pile."""

    name: str
    family: str
    labels: list[str]
    multi_label: bool
    train: Split
    test: Split
    quick: bool

    def random_rows(self, count: int, seed: int) -> list[int]:
        return np.random.default_rng(seed).permutation(len(self.train.texts))[:count].tolist()


def _start(text: str) -> str:
    return " ".join(words[:QUICK_WORDS]) if len(words := text.split()) > QUICK_WORDS else text


def data_folder() -> Path:
    if not (folder := os.environ.get("NATCAT_DATA")):
        raise SystemExit("Set NATCAT_DATA to the folder that holds suites/.")
    return Path(folder)


def read_suite(suite: str, names: list[str] | None, quick: bool) -> list[Task]:
    tasks = []
    for path in sorted((data_folder() / "suites" / suite).glob("*/task.json")):
        if not names or path.parent.name in names:
            about = json.loads(path.read_bytes())
            splits = (
                Split.read(path.with_name(f"{name}.jsonl"), quick) for name in ("train", "test")
            )
            fields = (about[name] for name in ("family", "labels", "multi_label"))
            tasks.append(Task(path.parent.name, *fields, *splits, quick))
    if not tasks:
        raise SystemExit(f"Found no such tasks in {data_folder() / 'suites' / suite}.")
    return tasks

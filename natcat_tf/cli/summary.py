"""What a run ends with: how many rows each label got."""

import collections
from collections.abc import Iterable, Mapping
from typing import Any

from natcat_tf.text.wording import plain_text

MOST_LABELS = 30  # Of a model's own categories; labels that the user named are all listed.


class Summary:
    def __init__(self, labels: Iterable[str]) -> None:
        self.labels = collections.Counter(dict.fromkeys(labels, 0))
        self.named = bool(self.labels)
        self.rows = self.blank = self.junk = self.unlabelled = self.cut = 0

    def add(self, text: str | None, result: dict[str, Any]) -> None:
        self.rows += 1
        if result["score"] is None:
            has_text = bool(text and plain_text(text))
            self.junk, self.blank = self.junk + has_text, self.blank + (not has_text)
        self.unlabelled += result["score"] is not None and result["label"] is None
        self.cut += result["truncated"]
        for label in filter(None, result.get("labels") or [result["label"]]):
            self.labels[label] += 1

    def __str__(self) -> str:
        counts = self.labels.most_common()
        shown = len(counts) if self.named else MOST_LABELS
        others = sum(count for _, count in counts[shown:])
        asides = {
            f"({len(counts) - shown:,} other labels)": others,
            "(no label fits)": self.unlabelled,
            "(no text)": self.blank,
            "(no words that the model can read)": self.junk,
            "(too long: labelled by how they start)": self.cut,
        }
        counts = counts[:shown] + [aside for aside in asides.items() if aside[1]]
        return count_table(f"{self.rows:,} row{'' if self.rows == 1 else 's'}:", counts)


class Summaries:
    """A `Summary` for each question, whose columns start with its name."""

    def __init__(self, questions: Mapping[str, Iterable[str]]) -> None:
        self.questions = {name: Summary(labels) for name, labels in questions.items()}
        self.rows = 0

    def add(self, text: str | None, result: dict[str, Any]) -> None:
        self.rows += 1
        for question, summary in self.questions.items():
            own = {name: result.get(f"{question}_{name}") for name in ("label", "labels", "score")}
            summary.add(text, result | own)

    def __str__(self) -> str:
        return "\n".join(f"{name}, {summary}" for name, summary in self.questions.items())


def count_table(title: str, counts: list[tuple[str, int]]) -> str:
    width = max([2, *(len(f"{count:,}") for _, count in counts)]) + 2
    return "\n".join([title, *(f"{count:>{width},}  {name}" for name, count in counts)])

"""What a scorer is measured on."""

import hashlib
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

type Labels = Sequence[str] | Mapping[str, str]

METRIC_NAMES = {
    "accuracy": "accuracy",
    "lrap": "LRAP",
    "macro_f1": "macro-F1",
    "multi_label_f1": "macro-F1 at 0.5",
}


@dataclass(frozen=True, eq=False)
class Task:
    """Texts, the labels to choose from, and the right answers.

    Attributes:
        labels: Names, or a mapping from each name to the words to score.
        gold: Booleans, `[texts, labels]`.
        metric: "accuracy" or "macro_f1" for one label a text, "lrap" for one or more, or
            "multi_label_f1" for any number.
        group: Tasks of one group are averaged together.
        official: Whether the texts are drawn from a whole official split, where there is one.
        available: How many rows the texts were drawn from.
        none_label: The label that means "none of the others". Only F1 treats it apart.
        out_of_scope: Further texts that no label fits, for the AUROC of the top logit.
        examples: Labelled texts to adapt on, in place of the task's texts without answers.
    """

    name: str
    texts: Sequence[str] = field(repr=False)
    labels: Labels = field(repr=False)
    gold: np.ndarray = field(repr=False)
    metric: str = "accuracy"
    group: str | None = None
    official: bool | None = None
    available: int | None = None
    none_label: str | None = None
    out_of_scope: Sequence[str] = field(default=(), repr=False)
    examples: Mapping[str, str] = field(default_factory=dict, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "gold", np.asarray(self.gold, dtype=bool))
        shape = (len(self.texts), len(self.labels))
        if self.metric not in METRIC_NAMES:
            raise ValueError(
                f"Expected a metric among {', '.join(METRIC_NAMES)}. Received: {self.metric!r}"
            )
        any_number = self.metric == "multi_label_f1"
        if shape[0] < 1 or shape[1] < (1 if any_number else 2) or len(set(self.labels)) < shape[1]:
            raise ValueError(
                f"Expected {self.name} to have texts, and two or more labels that all differ. "
                f"Received: {shape[0]} texts and the labels {self.names}"
            )
        if self.gold.shape != shape:
            raise ValueError(f"Expected gold of shape {shape}. Received: {self.gold.shape}")
        counts = self.gold.sum(axis=1)
        wrong = np.flatnonzero(counts == 0 if self.multi_label else counts != 1)
        if wrong.size and not (any_number and counts.any()):
            raise ValueError(
                f"Expected {'at least' if self.multi_label else 'exactly'} one gold label for "
                f"each text of {self.name}. Received: {counts[wrong[0]]} for text {wrong[0]}"
            )

    @classmethod
    def from_answers(
        cls,
        name: str,
        texts: Sequence[str],
        labels: Labels,
        answers: Sequence[str | Collection[str]],
        **options: Any,
    ) -> Task:
        """Builds `gold` from each text's label name, or its list of names."""
        columns = {label: column for column, label in enumerate(labels)}
        gold = np.zeros((len(answers), len(labels)), dtype=bool)
        for row, answer in enumerate(answers):
            for label in [answer] if isinstance(answer, str) else answer:
                if label not in columns:
                    raise ValueError(
                        f"Expected each answer in {name} to be one of {list(labels)}. "
                        f"Received: {label!r}"
                    )
                gold[row, columns[label]] = True
        return cls(name, texts, labels, gold, **options)

    @property
    def names(self) -> list[str]:
        return list(self.labels)

    @property
    def multi_label(self) -> bool:
        return self.metric in ("lrap", "multi_label_f1")


@dataclass(frozen=True)
class Suite:
    """Tasks that are reported together. Iterating gives the tasks.

    Attributes:
        left_out: What was asked for and is not here, with the reason.
        mean_name: What the mean over the tasks is called, or None where it means nothing.
    """

    name: str
    tasks: Sequence[Task]
    left_out: Mapping[str, str] = field(default_factory=dict)
    mean_name: str | None = "mean"

    def __post_init__(self) -> None:
        names = [task.name for task in self.tasks]
        if not names:
            reasons = "".join(f" {name}: {reason}" for name, reason in self.left_out.items())
            raise ValueError(f"Expected at least one task. Received: none.{reasons}")
        if len(set(names)) < len(names):
            raise ValueError(f"Expected each task to have its own name. Received: {names}")

    def __iter__(self) -> Iterator[Task]:
        return iter(self.tasks)

    def __len__(self) -> int:
        return len(self.tasks)


def text_hash(text: str) -> bytes:
    """A sort key that shuffles texts in the same way everywhere, whatever order they came in."""
    return hashlib.sha256(text.encode()).digest()


def choose(wanted: Collection[str] | None, known: Collection[str]) -> list[str]:
    """The tasks that are `wanted`, in the order of `known`; all of them by default."""
    if unknown := [name for name in wanted or () if name not in known]:
        raise ValueError(f"Expected tasks among {', '.join(known)}. Received: {unknown}")
    return [name for name in known if not wanted or name in wanted]

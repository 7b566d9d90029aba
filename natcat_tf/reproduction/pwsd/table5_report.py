"""PWSD's Table 5 from the systems' answers: accuracies, their intervals, and what they show."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import msgspec
import numpy as np
from tabulate import tabulate

from natcat_tf.evaluation.metrics import bootstrap_means, interval


class Dataset(NamedTuple):
    title: str
    rows: int | None  # How many the paper samples, where it does not take all.
    paper: dict[str, float]


def _paper(*accuracies: float) -> dict[str, float]:
    return dict(zip(("none", "first", "pwsd"), accuracies, strict=True))


DATASETS = {
    "20newsgroups": Dataset("20NG", None, _paper(83.4, 85.8, 86.3)),
    "r8": Dataset("R8", None, _paper(95.6, 96.5, 96.4)),
    "r52": Dataset("R52", None, _paper(89.0, 93.1, 92.9)),
    "agnews": Dataset("AG", 30_000, _paper(87.1, 87.0, 87.4)),
    "dbpedia": Dataset("DBP", 30_000, _paper(95.6, 95.9, 95.9)),
}
SYSTEMS = {
    "none": "Baseline",
    "first": "WN 1st",
    "pwsd": "PWSD",
    "masked": "Senses masked",
    "tfidf": "TF-IDF",
}
COMPARISONS = (
    ("pwsd", "none"),
    ("masked", "none"),
    ("pwsd", "masked"),
    ("pwsd", "first"),
    ("pwsd", "tfidf"),
)


class Run(msgspec.Struct, frozen=True):
    """One system on one split."""

    rows: list[int]  # The test rows' numbers in the dataset's sample.
    hits: list[bool]


type Results = Mapping[str, Mapping[str, Sequence[Run]]]  # By dataset, then by system.


def row_accuracies(runs: Sequence[Run]) -> np.ndarray:
    """Splits overlap, so a row counts once, with its mean over the splits that tested it."""
    rows, hits = (
        np.concatenate(each) for each in zip(*((r.rows, r.hits) for r in runs), strict=True)
    )
    tested = np.bincount(rows)
    return 100 * np.bincount(rows, hits)[tested > 0] / tested[tested > 0]


def report(results: Results) -> str:
    values = {
        system: [row_accuracies(runs[system]) for runs in results.values()] for system in SYSTEMS
    }
    gaps = {
        (a, b): list(map(np.subtract, values[a], values[b], strict=False)) for a, b in COMPARISONS
    }
    lines = [[title, *_cells(values[system], "")] for system, title in SYSTEMS.items()]
    for (a, b), gap in gaps.items():
        lines.append([f"{SYSTEMS[a]} − {SYSTEMS[b]}", *_cells(gap, "+")])
    for system in ("none", "first", "pwsd"):
        printed = [DATASETS[name].paper[system] for name in results]
        cells = [f"{each:.1f}" for each in (*printed, np.mean(printed))]
        lines.append([f"The paper: {SYSTEMS[system]}", *cells])
    lines.append(["Rows tested", *(f"{len(rows):,}" for rows in values["none"])])
    header = ["Accuracy, %", *(DATASETS[name].title for name in results), "Mean"]
    return "\n\n".join(
        [
            tabulate(lines, header, disable_numparse=True),
            "In brackets: 95% intervals, by a bootstrap over tested rows, paired for differences.",
            _verdict(gaps["pwsd", "none"], gaps["pwsd", "masked"]),
        ]
    )


def _estimate(datasets: Sequence[np.ndarray]) -> tuple[float, float, float]:
    """The mean of the datasets' means, and its interval."""
    draws = [bootstrap_means(values, seed) for seed, values in enumerate(datasets)]
    return float(np.mean([v.mean() for v in datasets])), *interval(np.mean(draws, axis=0))


def _cells(datasets: Sequence[np.ndarray], sign: str) -> list[str]:
    estimates = map(_estimate, [*([values] for values in datasets), datasets])
    return [f"{mean:{sign}.1f} [{low:.1f}, {high:.1f}]" for mean, low, high in estimates]


def _verdict(over_baseline: Sequence[np.ndarray], over_masked: Sequence[np.ndarray]) -> str:
    gain, (own, low, high) = _estimate(over_baseline)[0], _estimate(over_masked)
    effect = "helped" if low > 0 else "hurt" if high < 0 else "did not measurably help"
    return (
        f"Senses {effect}. On average PWSD is {gain:+.1f} points from the baseline, and {own:+.1f} "
        f"[{low:.1f}, {high:.1f}] from the same fusion layers with every sense masked."
    )

"""The targets that the project sets itself, each as one figure from the results."""

from collections.abc import Iterator
from typing import NamedTuple

from benchmarks.results import Results
from benchmarks.systems import PAIR, SAVED_MODEL, STOCK
from benchmarks.workload import FEWEST_LABELS, MOST_LABELS

WHOLE_SAMPLE = 1000


class Claim(NamedTuple):
    what: str
    target: float
    measured: float | None
    unit: str = "×"
    at_most: bool = False
    note: str = ""

    @property
    def met(self) -> bool | None:
        if self.measured is None:
            return None
        return self.measured <= self.target if self.at_most else self.measured >= self.target


def claims(results: Results) -> Iterator[Claim]:
    yield _speed(results, "mini-natcat", "e5-small-v2", 2)
    yield _accuracy_gap(results, "mini-natcat", "e5-small-v2", 2)
    yield _speed(results, "e5-natcat", "bart-large-mnli", 50)
    yield _speed(results, "roberta-natcat", PAIR, 7)
    yield _speed(results, "e5-natcat", "e5-base-v2", 1, precision="float32")
    yield _speed(results, "e5-natcat", "e5-base-v2", 1, precision="float32", one_text=True)
    for family in ("mini-natcat", "e5-natcat"):
        yield from _many_labels(results, family)
    what = "`natcat classify` on one text, time against a sentence-transformers script"
    yield Claim(
        what, 0.5, _times(results, "command/natcat", "command/sentence-transformers"), "×", True
    )
    yield _speed(results, SAVED_MODEL, STOCK, 1)
    yield Claim("LoRA steps a second against peft", 1, _times(results, "lora/peft", "lora/natcat"))


def _speed(
    results: Results,
    ours: str,
    theirs: str,
    target: float,
    *,
    precision: str | None = None,
    one_text: bool = False,
) -> Claim:
    """Ours as it comes, against the peer's fastest set-up for that very measure."""
    measure = "speed on one text" if one_text else "texts a second"
    what = f"{ours}, {measure} against {theirs}" + (f" in {precision}" if precision else "")
    own, rivals = results.headline(ours), results.timed(theirs, precision)
    if not own or not rivals:
        return Claim(what, target, None)
    speeds = {
        system: 1 / results.speed(system)["latency"] if one_text else results.speed(system)["rate"]
        for system in (*results.timed(ours), *rivals)
    }
    rival = max(rivals, key=speeds.__getitem__)
    notes = [f"{own.precision} against {rival.backend} {rival.precision}"] + [
        f"{speeds[other] / speeds[rival]:.2f}× in {other.precision}"
        for other in results.timed(ours)
        if other != own
    ]
    return Claim(what, target, speeds[own] / speeds[rival], note="; ".join(notes))


def _accuracy_gap(results: Results, ours: str, theirs: str, target: float) -> Claim:
    """Against the fastest set-up, as the speed is. The note gives the most accurate one."""
    claim = Claim(f"{ours}, CatEval-10 above that of {theirs}", target, None, " points")
    own, rival = results.headline(ours), results.headline(theirs)
    score = results.accuracy(own, WHOLE_SAMPLE) if own else None
    found = results.nearest_accuracy(rival, WHOLE_SAMPLE) if rival else None
    if score is None or found is None:
        return claim
    best = max(
        results.accuracy(s, WHOLE_SAMPLE) or 0 for s in results.systems if s.family == theirs
    )
    note = (
        f"against {found[1].backend} {found[1].precision}, on {WHOLE_SAMPLE:,} texts a task; "
        f"{100 * (score - best):+.1f} against its most accurate set-up"
    )
    return claim._replace(measured=100 * (score - found[0]), note=note)


def _many_labels(results: Results, family: str) -> Iterator[Claim]:
    kept = memory = None
    if varied := results.jobs.get(f"varied/{family}"):
        most, fewest = (varied["cells"][cell.name]["rate"] for cell in (MOST_LABELS, FEWEST_LABELS))
        kept, memory = most / fewest, varied["memory"] / 1e9
    yield Claim(f"{family}, speed with 5,000 labels against 2", 0.9, kept)
    yield Claim(f"{family}, peak memory with 5,000 labels", 2, memory, " GB", at_most=True)


def _times(results: Results, above: str, below: str) -> float | None:
    if above not in results.jobs or below not in results.jobs:
        return None
    return results.jobs[above]["seconds"] / results.jobs[below]["seconds"]

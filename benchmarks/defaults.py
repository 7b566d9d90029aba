"""How right a model is with no option set: pass rates, calibration, hidden sentences and junk.

python -m benchmarks.defaults SUITES e5-natcat --texts 100 [--precision int8] [--only hidden cost]

SUITES holds the suites `everyday`, `multi-label` and `tuning`. To choose a model's `softness`, add
`--suite tuning --only hidden --softness 0.3 0.5 0.7`, and take the lowest whose false alarms hold.
"""

import argparse
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
from tqdm import tqdm

from natcat_tf import evaluation, zoo
from natcat_tf.classifiers.classifier import Classifier
from natcat_tf.evaluation import Task
from natcat_tf.evaluation.suite_folder import folder_tasks
from natcat_tf.models.passage_scoring import PassageScoring
from natcat_tf.text.junk import JunkFinder
from natcat_tf.text.passages import split_passages
from natcat_tf.text.tokenizer import PAD
from natcat_tf.text.wording import plain_text

PARTS = ("passes", "multi-label", "hidden", "cost", "junk")
SHORT_CHARACTERS = 200
FILLERS_PER_TASK = 16
FILLED_TEXTS = 30  # For each task and length. Their sentences are encoded only once.
PAGES, PAGE_WORDS = 3, 400


def pass_rates(model: Classifier, tasks: list[Task]) -> str:
    rates = []
    for task in tqdm(tasks, leave=False):
        passes = model.score(task.texts, task.labels, multi_label=True) >= 0
        rates.append((passes[task.gold].mean(), passes[~task.gold].mean()))
    true, wrong = np.mean(rates, axis=0)
    error = evaluation.evaluate(model, tasks).calibration_error
    return f"true labels pass {true:.1%}, wrong ones {wrong:.1%}; calibration error {error:.3f}"


def micro_f1(model: Classifier, task: Task) -> str:
    logits = model.score(task.texts, task.labels, multi_label=True).ravel()
    gold, passes = task.gold.ravel(), logits >= 0
    hits = np.cumsum(gold[np.argsort(-logits)])
    best = np.max(2 * hits / (np.arange(1, len(gold) + 1) + gold.sum()))
    default = 2 * (passes & gold).sum() / (passes.sum() + gold.sum())
    return f"{task.name}: micro-F1 {default:.1%} by default, {best:.1%} at the best threshold"


def short_texts(task: Task) -> Iterator[tuple[str, int]]:
    """Each ends as a sentence does, and comes with its label's column."""
    for text, gold in zip(map(plain_text, task.texts), task.gold, strict=True):
        if 15 <= len(text) <= SHORT_CHARACTERS and not JunkFinder()(text):
            yield text if text[-1] in ".!?" else f"{text}.", int(gold.argmax())


def unrelated_sentences(tasks: list[Task], family: str | None) -> list[str]:
    """From the tasks of other families. A label as wide as "neutral" fits some of them anyway."""
    found = []
    for task in (task for task in tasks if task.group != family):
        whole = [
            text for text, _ in short_texts(task) if split_passages(f"{text} {text}") == [text] * 2
        ]
        found += whole[-FILLERS_PER_TASK:]
    return found


def hidden_sentences(model: Classifier, tasks: list[Task], count: int) -> str:
    rng, rows, total = random.Random(0), [], 0
    for task in tqdm(tasks, leave=False):
        if len(needles := list(short_texts(task))[:count]) < count:
            continue
        fillers, total = unrelated_sentences(tasks, task.group), total + count
        every = model.with_labels(task.labels, multi_label=True)
        outcomes = []
        for needle, column in needles:
            others, place = rng.sample(fillers, 10), rng.randrange(11)
            start = sum(len(other) + 1 for other in others[:place])
            text = " ".join([*others[:place], needle, *others[place:]])
            label = task.names[column]
            found = model.explain(text, {label: every.settings.labels[label]})
            alone = every.score(needle)[0, column] >= 0
            first = start <= found.passages[0].start < start + len(needle)
            outcomes.append((alone, bool(found.prediction.label), first, first and alone))
        texts = (
            [" ".join(rng.sample(fillers, length)) for _ in range(FILLED_TEXTS)]
            for length in (10, min(100, len(fillers)))
        )
        alarms = [(every.score(each) >= 0).mean() for each in (fillers, *texts)]
        rows.append([*np.mean(outcomes, axis=0), *alarms])
    alone, among, first, both, *alarms = np.mean(rows, axis=0)
    return (
        f"{total} texts of {len(rows)} tasks pass {alone:.1%} alone and {among:.1%} among ten "
        f"sentences ({among / alone:.0%} as often); explain ranks {first:.1%} first, and "
        f"{both / alone:.1%} of those that pass alone; false alarms at 1, 10 and 100 sentences: "
        + ", ".join(f"{rate:.1%}" for rate in alarms)
    )


def tokens_encoded(model: Classifier, texts: list[str], *, multi_label: bool) -> int:
    fixed = model.with_labels(["sports", "business"], multi_label=multi_label)
    runtime = vars(model.engine)["runtime"]
    model.engine.forget()
    with mock.patch.object(runtime, "map", wraps=runtime.map) as run:
        fixed.classify(texts)
    batches = [batch for call in run.call_args_list for batch in call.args[0]]
    # Each row also gets an end token.
    return sum(len(batch[0]) + sum((ids != PAD).sum() for ids in batch) for batch in batches)


def cost(model: Classifier, tasks: list[Task]) -> str:
    """Competing labels always read whole texts, so they are the measure."""
    short = [text for task in tasks for text, _ in list(short_texts(task))[:3]]
    longest = max(tasks, key=lambda task: np.median([len(text) for text in task.texts]))
    words = " ".join(longest.texts).split()
    pages = [" ".join(words[n * PAGE_WORDS : (n + 1) * PAGE_WORDS]) for n in range(PAGES)]
    kinds = {
        "one sentence": [text for text in short if len(split_passages(text)) == 1],
        "a few short ones": [text for text in short if len(split_passages(text)) > 1],
        f"{PAGE_WORDS} words of {longest.name}": pages,
    }
    ratios = {
        name: tokens_encoded(model, texts, multi_label=True)
        / tokens_encoded(model, texts, multi_label=False)
        for name, texts in kinds.items()
        if texts
    }
    return "tokens encoded for yes-or-no labels, over those for competing ones: " + ", ".join(
        f"{name} {ratio:.2f}" for name, ratio in ratios.items()
    )


def junk(model: Classifier, tasks: list[Task]) -> str:
    finder = vars(model.engine).get("junk") or JunkFinder()
    texts = [text for task in tasks for text in task.texts]
    found = [text for text in texts if finder(plain_text(text))]
    return f"{len(found)} of {len(texts):,} labelled texts count as junk: {found!r:.300}"


def with_softness(model: Classifier, softness: float) -> Classifier:
    return Classifier(model.stored.with_fields(passages=PassageScoring(softness)), model.engine)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", type=Path)
    parser.add_argument("model", help="a handle or a folder")
    parser.add_argument("--texts", type=int, default=100, help="for each task")
    parser.add_argument("--precision", choices=["float32", "int8"])
    parser.add_argument("--suite", default="everyday")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--softness", nargs="+", type=float, help="in the place of the model's")
    options = parser.parse_args()

    def read(suite: str, sample: int | None) -> list[Task]:
        return list(folder_tasks(options.suites / suite, sample=sample))

    def report(part: str, measure: Any, *arguments: object) -> None:
        if part in options.only:
            print(f"  {measure(*arguments)}", flush=True)

    whole = [task for task in read(options.suite, None) if not task.multi_label]
    sampled = [task for task in read(options.suite, options.texts) if not task.multi_label]
    loaded = zoo.load(options.model, precision=options.precision)
    for model in [with_softness(loaded, each) for each in options.softness or ()] or [loaded]:
        print(options.model, options.suite, model.stored.manifest.passages, flush=True)
        report("passes", pass_rates, model, sampled)
        for task in read("multi-label", options.texts):
            report("multi-label", micro_f1, model, task)
        report("hidden", hidden_sentences, model, whole, options.texts)
        report("cost", cost, model, whole)
        report("junk", junk, model, whole)


if __name__ == "__main__":
    main()

"""Chooses a cascade's settings on a folder of tuning tasks, and writes its folder.

python -m benchmarks.cascade DATA/suites/tuning --fast e5-natcat/1 --work WORK -o FOLDER

It takes hours on a CPU. Run it again to go on after a stop, or to choose again from what is cached.
"""

import copy
from collections.abc import Sequence
from pathlib import Path
from typing import Any, get_args

import click
import msgspec
import numpy as np

from benchmarks.cascade import choosing, reading, rounding, writing
from benchmarks.cascade.choosing import Scored, Trial
from natcat_tf import zoo
from natcat_tf.evaluation import Task
from natcat_tf.evaluation.results import TaskResult
from natcat_tf.evaluation.scoring import score_texts
from natcat_tf.evaluation.suite_folder import folder_tasks
from natcat_tf.models.cascade import CascadeConfig
from natcat_tf.models.decision import BLANK_LOGIT, Calibration
from natcat_tf.storage.manifest import Precision
from natcat_tf.training.calibration import fit_calibration
from natcat_tf.zoo.handles import resolve

FOLDER = click.Path(file_okay=False, path_type=Path)
WIDEST = CascadeConfig(labels_read=max(choosing.LABELS_READ), floor=min(choosing.FLOORS))


@click.command(help=__doc__, context_settings={"show_default": True})
@click.argument("suite", type=FOLDER)
@click.option("--fast", required=True, help="The model that picks the labels.")
@click.option("--output", "-o", required=True, type=FOLDER, help="The folder to write.")
@click.option("--work", required=True, type=FOLDER, help="Where to keep what has been computed.")
@click.option("--reader", help="A model to read in the place of the pinned DeBERTa.")
@click.option("--task", "names", multiple=True, help="Only these tasks.")
@click.option("--sample", type=click.IntRange(1), default=200, help="Texts of each task.")
@click.option("--hypothesis", "hypotheses", multiple=True, default=choosing.HYPOTHESES)
@click.option("--most-reads", default=np.inf, help="Labels that it may read, on average, a text.")
@click.option("--int8-pairs", type=click.IntRange(1), default=200, help="Pairs to measure on.")
@click.option("--int8-group", "groups", multiple=True, help="Such as '*.output'; else each layer.")
@click.option("--int8-tolerance", default=0.01, help="The mean change in a pair's probability.")
@click.option("--precision", type=click.Choice(get_args(Precision)), default="float32")
def main(suite: Path, output: Path, work: Path, **options: Any) -> None:
    for hypothesis in options["hypotheses"]:
        msgspec.convert({"kind": "cascade", "hypothesis": hypothesis}, CascadeConfig)
    work.mkdir(parents=True, exist_ok=True)
    tasks = folder_tasks(suite, options["names"] or None, sample=options["sample"])
    fast = zoo.load(options["fast"], precision="float32")
    picked = [_picked(fast, task) for task in tasks if task.name not in reading.TRAINED_ON]
    if all(task.multi_label for task, _ in picked):
        raise click.UsageError("Expected a single-label task that DeBERTa was not trained on.")
    stored = resolve(options["reader"]) if options["reader"] else reading.pinned_deberta()
    reader = reading.Reader(stored.with_precision("float32"), work)

    def scored(hypothesis: str, *, multi_label: bool) -> list[Scored]:
        click.echo(f"Reading {'multi' if multi_label else 'single'}-label tasks as {hypothesis!r}.")
        own = [(task, logits) for task, logits in picked if task.multi_label == multi_label]
        wanted = [WIDEST.shortlist(logits, multi_label=multi_label).read for _, logits in own]
        return [
            Scored(task, logits, reader.logits(task, mask, hypothesis))
            for (task, logits), mask in zip(own, wanted, strict=True)
        ]

    single = {each: scored(each, multi_label=False) for each in options["hypotheses"]}
    trials = [trial for each in single.items() for trial in choosing.single_label_trials(*each)]
    config = choosing.best(trials, options["most_reads"]).config
    used = single[config.hypothesis]
    calibration = fit_calibration([each.result(config, Calibration()) for each in used])
    floors: list[Trial] = []
    if several := scored(config.hypothesis, multi_label=True):
        floors = choosing.floor_trials(config, several, calibration)
        config = choosing.best(floors).config

    meter = rounding.Meter(reader, _some_pairs(used, config, options["int8_pairs"]), work)
    int8 = rounding.measure(meter, options["groups"], options["int8_tolerance"])
    by_task = {each.task.name: _figures(each, config, calibration) for each in used + several}
    record = {
        "tasks": by_task,
        "best_for_its_cost": [trial._asdict() for trial in _frontier(trials)],
        "hypotheses": {
            each: max(trial.macro_f1 for trial in trials if trial.config.hypothesis == each)
            for each in single
        },
        "floors": [
            {"floor": t.config.floor, "macro_f1": t.macro_f1, "reads": t.reads} for t in floors
        ],
        "int8": {"pairs": len(meter.batches), **int8._asdict()},
    }
    members = fast.stored, stored.with_fields(float32_layers=int8.float32_layers)
    content = msgspec.json.format(msgspec.json.encode(record)) + b"\n"
    writing.write_folder(output, config, calibration, members, options["precision"], content)
    _check(output, used[0], config, calibration)

    click.echo(f"{config}\n{calibration}\n{'task':20}  texts   fast  cascade  reads")
    for name, row in by_task.items():
        click.echo("{:20} {texts:6} {fast:6.1%} {cascade:8.1%} {reads:6.2f}".format(name, **row))
    error = list(int8.sparing.values())[-1]
    click.echo(f"int8 spares {len(int8.float32_layers)} layers, and is off by {error:.4f}.")
    if error > options["int8_tolerance"]:
        click.echo("That is over the tolerance: name more layers with --int8-group.")
    click.echo(f"Wrote {output}.")


def _picked(fast: Any, task: Task) -> tuple[Task, np.ndarray]:
    """With the fast model's logits, and without the texts that it finds blank."""
    logits = score_texts(fast, task.texts, task.labels, cache=True, title=task.name)
    rows = np.flatnonzero(logits.max(axis=1) > BLANK_LOGIT)
    texts = [task.texts[row] for row in rows]
    return copy.replace(task, texts=texts, gold=task.gold[rows]), logits[rows]


def _some_pairs(tasks: Sequence[Scored], config: CascadeConfig, count: int) -> list[reading.Pair]:
    """A random sample of those that the cascade reads."""
    pairs = [
        pair
        for each in tasks
        for pair in reading.pairs_of(each.task, each.shortlist(config).read, config.hypothesis)
    ]
    return [pairs[place] for place in np.random.default_rng(0).permutation(len(pairs))[:count]]


def _figures(scored: Scored, config: CascadeConfig, calibration: Calibration) -> dict[str, float]:
    _, macro_f1, reads = choosing.tried(config, [scored], calibration)
    alone = TaskResult(scored.task, scored.fast, 1.0, None).score
    return {"texts": len(scored.fast), "fast": alone, "cascade": macro_f1, "reads": reads}


def _frontier(trials: Sequence[Trial]) -> list[Trial]:
    """Those that no cheaper one equals."""
    kept: list[Trial] = []
    for trial in sorted(trials, key=lambda trial: (trial.reads, -trial.macro_f1)):
        if not kept or trial.macro_f1 > kept[-1].macro_f1:
            kept.append(trial)
    return kept


def _check(folder: Path, scored: Scored, config: CascadeConfig, calibration: Calibration) -> None:
    """What was written must give what was measured."""
    found = zoo.load(folder, precision="float32").score(scored.task.texts[:8], scored.task.labels)
    np.testing.assert_allclose(found, scored.result(config, calibration).logits[:8], atol=1e-2)


if __name__ == "__main__":
    main()

"""What senses cost, and how often look-up nouns and spaCy's give a text the same domain.

python -m benchmarks.senses step|prediction|agreement
"""

import functools
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from natcat_tf.evaluation.task import text_hash
from natcat_tf.models.sense_engine import SenseEngine
from natcat_tf.reproduction.pwsd.table5_report import DATASETS
from natcat_tf.senses.finder import SenseFinder
from natcat_tf.training import devices
from natcat_tf.training.labelled import read_examples
from natcat_tf.training.loop import Trainer
from natcat_tf.training.recipe import read_recipe
from natcat_tf.training.sense_batches import SenseObjective
from natcat_tf.training.supervised import untrained_engine
from natcat_tf.training.workspace import Workspace

RECIPE = "pwsd-agnews"
ROUNDS, BATCH, AGREEMENT_TEXTS = 15, 32, 500


def train_texts(recipe: str, count: int) -> list[str]:
    _, examples = read_examples(read_recipe(recipe).data[0])
    return sorted((example.text for example in examples), key=text_hash)[:count]


def untrained(senses: str) -> tuple[Workspace, SenseEngine]:
    recipe = read_recipe(RECIPE)
    training = replace(recipe.training, precision="float32")
    recipe = replace(recipe, network=replace(recipe.network, senses=senses), training=training)
    with tempfile.TemporaryDirectory() as scratch:
        space = Workspace(recipe, Path(scratch) / "model", devices.choose_strategy())
    return space, untrained_engine(space, labels=4)


def compare(title: str, rounds: int, calls: dict[str, Callable[[int], object]]) -> None:
    """Takes turns on the same inputs, after one call each to trace the graphs."""
    seconds: dict[str, list[float]] = {name: [] for name in calls}
    for turn in range(rounds + 1):
        for name in list(calls)[:: 1 if turn % 2 else -1]:
            start = time.perf_counter()
            calls[name](turn)
            seconds[name].append(time.perf_counter() - start)
    base = np.array(seconds.pop("none")[1:])
    print(f"{title}: {1000 * np.median(base):.1f} ms with no senses (medians of {rounds} turns)")
    for name, times in seconds.items():
        print(f"  {name}: {np.median(times[1:] / base) - 1:+.1%}")


def step() -> None:
    texts, calls = train_texts(RECIPE, (ROUNDS + 1) * BATCH), {}
    for senses in ("none", "pwsd"):
        space, engine = untrained(senses)
        rows = np.arange(len(texts))
        objective = SenseObjective(
            engine.network, space.recipe, engine.inputs(texts), rows % 4, rows
        )
        calls[senses] = Trainer(
            engine.network, space.recipe.training, objective, space.strategy
        ).step
    compare("A training step", ROUNDS, calls)


def prediction() -> None:
    texts = train_texts(RECIPE, (ROUNDS + 1) * BATCH)
    engines = {senses: untrained(senses)[1] for senses in ("none", "pwsd")}
    for engine in engines.values():
        for block in engine.network.encoder.blocks:
            for dense in block.dense.values():
                dense.lora = None  # A loaded model's adapters are merged.
    fused = engines["pwsd"]
    engines["pwsd, with spaCy"] = SenseEngine(
        fused.runtime, SenseFinder("pwsd", "spacy", "lexnames", fused.finder.limit), fused.vectors
    )
    for engine in engines.values():
        engine.inputs(texts)  # Fills the cache of glosses.

    def predict(engine: SenseEngine, size: int, turn: int) -> None:
        engine.features(texts[turn * size : (turn + 1) * size])

    for size, rounds in ((1, 10 * ROUNDS), (BATCH, ROUNDS)):
        calls = {name: functools.partial(predict, each, size) for name, each in engines.items()}
        compare(f"Predicting {size}", rounds, calls)


def agreement() -> None:
    finders = {
        inventory: [SenseFinder("pwsd", nouns, inventory, 1) for nouns in ("lookup", "spacy")]
        for inventory in ("csi", "lexnames")
    }
    for dataset in DATASETS:
        texts = train_texts(f"pwsd-paper-{dataset}", AGREEMENT_TEXTS)
        for inventory, (lookup, spacy) in finders.items():
            same = statistics.fmean(lookup(text).domain == spacy(text).domain for text in texts)
            print(f"{dataset}, {inventory}: the same domain for {same:.1%} of {len(texts)} texts")


if __name__ == "__main__":
    {"step": step, "prediction": prediction, "agreement": agreement}[sys.argv[1]]()

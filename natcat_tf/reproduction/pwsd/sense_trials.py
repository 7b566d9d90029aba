"""Trains and tests Table 5's systems on splits of one sample."""

import copy
import functools
import shutil
from pathlib import Path
from typing import cast

import numpy as np
import tensorflow as tf
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from tqdm.auto import tqdm

from natcat_tf.models.sense_engine import Inputs, SenseEngine
from natcat_tf.models.sense_fusion import SenseFusionConfig
from natcat_tf.senses.finder import RULES, SenseFinder
from natcat_tf.text.wording import MAX_TEXT_CHARACTERS
from natcat_tf.training.labelled import Example
from natcat_tf.training.loop import Trainer
from natcat_tf.training.recipe import Recipe
from natcat_tf.training.sense_batches import SenseObjective
from natcat_tf.training.supervised import best_labels, untrained_engine
from natcat_tf.training.workspace import Workspace


class Trials:
    """Builds and traces each of the two networks once, and resets it for every run.

    So all runs must have equally many training rows.
    """

    def __init__(
        self, recipe: Recipe, sample: list[Example], folder: Path, strategy: tf.distribute.Strategy
    ) -> None:
        self.recipe, self.folder, self.strategy = recipe, folder, strategy
        self.config = cast(SenseFusionConfig, recipe.network)
        self.texts = [example.text for example in sample]
        self.names, self.targets = np.unique([e.label for e in sample], return_inverse=True)
        self._engine = functools.cache(self._new_engine)
        self._inputs = functools.cache(self._new_inputs)
        self._trainers: dict[SenseEngine, tuple[Trainer, list[np.ndarray]]] = {}

    def hits(self, system: str, train: np.ndarray, test: np.ndarray, name: str) -> np.ndarray:
        """Whether `system` gets each `test` row right. `name` tells its checkpoints apart."""
        if system == "tfidf":
            texts = np.array(self.texts, object)
            linear = make_pipeline(TfidfVectorizer(sublinear_tf=True), LinearSVC(random_state=0))
            linear.fit(texts[train], self.targets[train])
            return linear.predict(texts[test]) == self.targets[test]
        engine, inputs = self._engine(system != "none"), self._inputs(system)
        objective = SenseObjective(engine.network, self.recipe, inputs, self.targets, train)
        work = self.folder / f"{name}.run"
        self._fresh_trainer(engine, objective).run(work, name)
        shutil.rmtree(work)
        tested = inputs._replace(ids=inputs.ids[test], senses=inputs.senses[test])
        return best_labels(engine, tested) == self.targets[test]

    def _fresh_trainer(self, engine: SenseEngine, objective: SenseObjective) -> Trainer:
        if engine not in self._trainers:
            trainer = Trainer(engine.network, self.recipe.training, objective, self.strategy)
            self._trainers[engine] = trainer, [variable.numpy() for variable in trainer.state]
        trainer, untrained = self._trainers[engine]
        for variable, value in zip(trainer.state, untrained, strict=True):
            variable.assign(value)
        trainer.objective = objective
        return trainer

    def _new_engine(self, fuses: bool) -> SenseEngine:
        replace = copy.replace
        config = replace(self.config, senses="masked" if fuses else "none")
        space = Workspace(replace(self.recipe, network=config), self.folder / "none", self.strategy)
        return untrained_engine(space, len(self.names))

    def _new_inputs(self, system: str) -> Inputs:
        glosses = self._glosses[system] if system in RULES else None
        return self._engine(system != "none").inputs(self.texts, glosses)

    @functools.cached_property
    def _glosses(self) -> dict[str, list[list[str]]]:
        """Each text is tagged once, for both rules."""
        config = self.config
        finder = SenseFinder("pwsd", config.nouns, config.inventory, config.max_senses)
        glosses: dict[str, list[list[str]]] = {rule: [] for rule in RULES}
        for text in tqdm(self.texts, "Finding senses", leave=False, delay=3, mininterval=1):
            candidates = finder.candidates(text[:MAX_TEXT_CHARACTERS])
            for rule, found in glosses.items():
                found.append([sense.gloss for sense in finder.choose(candidates, rule).senses])
        return glosses

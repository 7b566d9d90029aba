"""DeBERTa, and its logits for pairs of a text and a hypothesis, each computed once."""

import dbm
import itertools
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from tqdm import tqdm

from natcat_tf.backbones.family import ARRAYS
from natcat_tf.backbones.registry import read_family
from natcat_tf.evaluation import Task
from natcat_tf.models.binary_scorer import BinaryScorerConfig
from natcat_tf.runtime.opening import open_engine
from natcat_tf.storage import backbones
from natcat_tf.storage.arrays import encode_arrays
from natcat_tf.storage.importing import read_head
from natcat_tf.storage.manifest import Manifest
from natcat_tf.storage.names import WEIGHTS
from natcat_tf.storage.stored_model import StoredModel
from natcat_tf.system.records import digest
from natcat_tf.text.tokenizer import Ids
from natcat_tf.text.wording import plain_label

REPOSITORY = "MoritzLaurer/deberta-v3-base-zeroshot-v2.0"
REVISION = "8e7e5af5983a0ddb1a5b45a38b129ab69e2258e8"
# The tuning tasks that it was trained on, and the last two, on whose relatives it was.
TRAINED_ON = ("empathetic", "hate_offensive", "sms_spam", "hwu64", "sst5")
PAIRS_PER_STEP = 64

type Pair = tuple[str, str]  # A text and a hypothesis.


def pinned_deberta() -> StoredModel:
    backbone = backbones.pin(REPOSITORY, REVISION)
    folder = backbones.fetch(backbone)
    manifest = Manifest(
        name=REPOSITORY.partition("/")[2],
        description="Moritz Laurer's entailment model, unchanged.",
        licence="MIT; some of its training data is for non-commercial use only",
        network=BinaryScorerConfig(layout="entailment"),
        backbone=backbone,
    )
    head = encode_arrays(read_head(folder / ARRAYS, read_family(folder)))
    return StoredModel(folder, manifest, {}).with_files({WEIGHTS: head})


def pairs_of(task: Task, wanted: np.ndarray, hypothesis: str) -> list[Pair]:
    """Where `wanted` [texts, labels] is true, row by row."""
    words = list(task.labels.values()) if isinstance(task.labels, dict) else task.names
    sentences = [hypothesis.format(plain_label(each)) for each in words]
    return [(task.texts[row], sentences[column]) for row, column in np.argwhere(wanted)]


class Reader:
    """Its cache is by pair, so it outlasts a stop, a larger sample and another fast model."""

    def __init__(self, stored: StoredModel, work: Path) -> None:
        self.stored, self.engine = stored, open_engine(stored)
        self.cache = work / f"logits-{stored.fingerprint[:16]}.sqlite"

    def ids(self, pairs: Sequence[Pair]) -> tuple[list[Ids], list[Ids]]:
        texts, sentences = zip(*pairs, strict=True)
        return self.engine.tokenize_texts(texts)[0], self.engine.tokenize_labels(sentences)

    def logits(self, task: Task, wanted: np.ndarray, hypothesis: str) -> np.ndarray:
        """[texts, labels], with NaN where none is `wanted`."""
        pairs, logits = pairs_of(task, wanted, hypothesis), np.full(wanted.shape, np.nan)
        with dbm.open(self.cache, "c") as cache:
            missing = [pair for pair in pairs if digest(pair) not in cache]
            missing.sort(key=lambda pair: sum(map(len, pair)))
            with tqdm(total=len(missing), desc=task.name, unit="pair", delay=1) as bar:
                for step in itertools.batched(missing, PAIRS_PER_STEP, strict=False):
                    found = self.engine.pair_logits(*self.ids(step)).tolist()
                    for pair, logit in zip(step, found, strict=True):
                        cache[digest(pair)] = repr(logit)
                    bar.update(len(step))
            logits[wanted] = [float(cache[digest(pair)]) for pair in pairs]
        return self.stored.manifest.calibration(logits)

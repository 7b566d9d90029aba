"""GPT-2 as a scorer."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import cast

import numpy as np
import tensorflow as tf

from natcat_tf.baselines.prompts import Prompts, chain, stack, tree
from natcat_tf.classifiers import inputs
from natcat_tf.models.language_model import LanguageModel, LanguageModelConfig
from natcat_tf.storage import backbones
from natcat_tf.storage.backbones import backbone_key
from natcat_tf.storage.stored_model import StoredModel
from natcat_tf.system.gpu import prepare_gpu
from natcat_tf.system.progress import progress_bar
from natcat_tf.system.records import digest
from natcat_tf.text.tokenizer import Ids
from natcat_tf.text.wording import plain_label

BATCH_TOKENS = 768  # Each may need a float for every word of the vocabulary.


class GPT2:
    """Scores are log probabilities, and are not calibrated.

    In the form `about`, a score is the mean over all tokens of "The document is about label: text".
    In the form `candidates`, it is that of the whole answer, so it depends on the other labels.
    """

    def __init__(self, network: LanguageModel, config: LanguageModelConfig, key: str) -> None:
        self.form, self.prompts = config.form, Prompts(network)
        self.fingerprint = digest("gpt2-1", config, key)
        signature = [tf.TensorSpec([None, None, 4], tf.int32)]
        self._read = tf.function(lambda rows: network(rows), signature, autograph=False)

    @classmethod
    def from_backbone(cls, config: LanguageModelConfig, source: str) -> GPT2:
        """`source` is a folder of Hugging Face files, or `owner/repo`, perhaps with `@revision`."""
        prepare_gpu()
        folder = Path(source)
        if not folder.is_dir():
            folder = backbones.fetch(backbones.pin(*source.split("@", 1)))
        return cls(cast(LanguageModel, config.build(folder)), config, backbone_key(folder))

    @classmethod
    def from_stored(cls, stored: StoredModel) -> GPT2:
        config = cast(LanguageModelConfig, stored.manifest.network)
        if not config.decodes:
            raise ValueError(f"Expected a fine-tuned GPT-2. Received: {stored.folder}")
        return cls(cast(LanguageModel, stored.network()), config, stored.fingerprint)

    def score(
        self, texts: inputs.Text | Iterable[inputs.Text], labels: inputs.Labels
    ) -> np.ndarray:
        wordings = [plain_label(words) for words in inputs.describe_labels(labels).values()]
        rows = [self.prompts.text_ids(text) for text in inputs.iterate_texts(texts)]
        by_length = sorted(range(len(rows)), key=lambda row: len(rows[row]))
        trees = (each for row in by_length for each in self._trees(rows[row], wordings))
        scores: list[float] = []
        with progress_bar("scores", len(rows) * len(wordings)) as bar:
            for batch in _batches(trees):
                for each, values in zip(batch, self._read(stack(batch)).numpy(), strict=True):
                    sums = np.bincount(each[:, 3], values[: len(each)])[1:]
                    scores += list(sums / len(each) if self.form == "about" else sums)
                    bar.update(len(sums))
        return np.reshape(scores, (len(rows), len(wordings)))[np.argsort(by_length)]

    def _trees(self, text: Ids, labels: list[str]) -> Iterable[np.ndarray]:
        if self.form == "about":
            return map(chain, self.prompts.about(text, labels))
        return [tree(*self.prompts.candidates(text, labels))]


def _batches(trees: Iterable[np.ndarray]) -> Iterator[list[np.ndarray]]:
    batch: list[np.ndarray] = []
    for each in trees:
        if batch and (len(batch) + 1) * len(each) > BATCH_TOKENS:
            yield batch
            batch = []
        batch.append(each)
    if batch:
        yield batch

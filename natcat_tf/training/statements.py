"""Fine-tuning GPT-2: each text and its category make a statement to be modelled whole."""

import random

import numpy as np
from keras import ops

from natcat_tf.baselines.prompts import Prompts, chain, stack
from natcat_tf.models.language_model import LanguageModel
from natcat_tf.text.arrays import Tensor
from natcat_tf.text.padding import count_tokens
from natcat_tf.training.category_labels import draw_negatives
from natcat_tf.training.corpus import Corpus
from natcat_tf.training.sampling import Sampler


class Statements:
    """The texts and negatives that a scorer would get, in the words of the recipe's form."""

    def __init__(self, sampler: Sampler, network: LanguageModel, form: str) -> None:
        self.sampler, self.network, self.form = sampler, network, form
        self.prompts = Prompts(network)

    def __len__(self) -> int:
        return len(self.sampler)

    def parts_at(self, step: int, parts: int) -> list[tuple[np.ndarray]]:
        corpus, rows = self.sampler.plan[step]
        assert isinstance(corpus, Corpus)  # The recipe makes sure.
        rng = random.Random(f"{self.sampler.settings.seed} {step}")
        batch = stack([chain(self._statement(corpus, row, rng)) for row in rows])
        return [(part,) for part in np.split(batch, parts)]

    def losses(self, *arrays: Tensor, seed: Tensor) -> Tensor:
        (rows,) = arrays
        tokens = ops.cast(count_tokens(rows[..., 0]), "float32")
        return -ops.sum(self.network(rows, seed=seed), axis=1) / tokens

    def _statement(self, corpus: Corpus, row: int, rng: random.Random) -> list[int]:
        text = self.prompts.text_ids(corpus.documents[row].text, corpus.data.max_tokens)
        if self.form == "about":
            return self.prompts.about(text, [corpus.positives[row]])[0]
        count = self.sampler.settings.negatives
        wrong = draw_negatives(corpus, row, count, rng)[:count]
        prompt, answers = self.prompts.candidates(text, [corpus.positives[row], *wrong])
        return prompt + answers[0]

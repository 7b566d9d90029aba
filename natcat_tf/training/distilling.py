"""Gives corpora a teacher's probabilities, and the near misses that it finds for each text."""

import copy
import functools
from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from natcat_tf.training.corpus import Corpus
from natcat_tf.training.teacher import Teacher

NEAR_MISSES = 24
RELATED = 10
TEXTS_AT_ONCE = 1_000


def with_teacher(corpora: list[Corpus], teacher: Teacher, weight: float) -> list[Corpus]:
    """Near misses come from the labels of all `corpora`."""
    names = sorted(
        {name for corpus in corpora for name in (*corpus.positives, *corpus.negatives)}
        | {name for corpus in corpora for name in _given_negatives(corpus)}
    )
    vectors, place = teacher.label_vectors(names), {name: row for row, name in enumerate(names)}
    common = _common_labels(corpora)
    common_vectors = vectors[[place[name] for name in common]]

    @functools.cache
    def related(name: str) -> list[str]:
        nearest = np.argsort(-common_vectors @ vectors[place[name]], kind="stable")[:RELATED]
        return [common[row] for row in nearest if common[row] != name]

    def teach(corpus: Corpus) -> Corpus:
        words = [document.text for document in corpus.documents]
        texts = teacher.text_vectors(words, corpus.data.max_tokens)

        def soft_targets(rows: Sequence[int], labels: Sequence[str]) -> np.ndarray:
            return expit(teacher.logits(texts[list(rows)], vectors[[place[n] for n in labels]]))

        nearest = np.concatenate(
            [
                np.argsort(-chunk @ common_vectors.T, axis=1, kind="stable")[:, :NEAR_MISSES]
                for chunk in np.array_split(texts, len(texts) // TEXTS_AT_ONCE + 1)
            ]
        )
        near_misses = [[common[column] for column in row] for row in nearest]
        return copy.replace(
            corpus,
            soft_targets=soft_targets,
            soft_weight=weight,
            near_misses=near_misses,
            related=related,
        )

    return [teach(corpus) for corpus in corpora]


def _given_negatives(corpus: Corpus) -> set[str]:
    if corpus.data.negatives != "given":
        return set()
    return {name for document in corpus.documents for name in document.negatives}


def _common_labels(corpora: list[Corpus]) -> list[str]:
    """Those drawn more than once. The nearest of all labels would mostly be proper names."""
    names, counts = np.unique([n for c in corpora for n in c.positives], return_counts=True)
    return names[counts >= min(3, int(counts.max()))].tolist()

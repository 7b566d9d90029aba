"""Ranks a text's passages by how far each, read alone, supports the text's answer."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from natcat_tf.classifiers import inputs
from natcat_tf.classifiers.explanation import Explanation, Passage
from natcat_tf.classifiers.prediction import Prediction
from natcat_tf.classifiers.reading import read_logits, to_logits
from natcat_tf.models.decision import log_sum_exp
from natcat_tf.models.engine import Features
from natcat_tf.storage.manifest import FixedLabels
from natcat_tf.system.progress import progress_bar
from natcat_tf.text.passages import MAX_SCORED_CHARACTERS, passage_spans

if TYPE_CHECKING:
    from natcat_tf.classifiers.fixed_classifier import FixedClassifier

TEXTS_PER_CALL = 32  # Few enough that the engine still remembers the passages that it has read.


def explanations(classifier: FixedClassifier, texts: Any) -> Iterator[Explanation]:
    with progress_bar("texts", None) as bar:
        for chunk in itertools.batched(inputs.iterate_texts(texts), TEXTS_PER_CALL, strict=False):
            yield from _explained(classifier, chunk)
            bar.update(len(chunk))


def _explained(classifier: FixedClassifier, texts: Sequence[str]) -> Iterator[Explanation]:
    if classifier.settings.passage_scoring():
        reasons: list[dict[str, Any]] = [{} for _ in texts]
        answers = _answers(classifier, read_logits(classifier, texts))
    else:
        features, reasons = classifier.engine.explain(texts)
        answers = _answers(classifier, [to_logits(classifier, features)])
    spans = [_spans_read(classifier, text) for text in texts]
    pieces = [text[a:b] for text, own in zip(texts, spans, strict=True) for a, b in own]
    alone = _answers(classifier, read_logits(classifier.on_whole_texts(), pieces))
    for text, own, (prediction, logits), fields in zip(texts, spans, answers, reasons, strict=True):
        ranked = sorted(
            (-_support(classifier.settings, logits, own_logits), start, end, each.scores)
            for (start, end), (each, own_logits) in zip(own, alone, strict=False)
            if each.scores and prediction.scores
        )
        passages = tuple(Passage(a, b, text[a:b], scores) for _, a, b, scores in ranked)
        yield Explanation(prediction, passages=passages, **fields)


def _spans_read(classifier: FixedClassifier, text: str) -> list[tuple[int, int]]:
    if classifier.settings.passage_scoring():
        return passage_spans(text, MAX_SCORED_CHARACTERS)
    spans = passage_spans(text)
    return spans[: classifier.engine.count_read([text[start:end] for start, end in spans])]


def _answers(
    classifier: FixedClassifier, chunks: Iterable[Features]
) -> Iterator[tuple[Prediction, np.ndarray]]:
    for chunk in chunks:
        yield from zip(classifier.predictions(chunk), chunk.values, strict=True)


def _support(settings: FixedLabels, text: np.ndarray, passage: np.ndarray) -> float:
    """From both's logits. Where labels compete, the text's best must fit the passage and win it."""
    best = text.argmax()
    if settings.multi_label:
        return float(passage[settings.decide(text[None]).passes[0]].max(initial=passage[best]))
    tempered = passage.astype(float) / settings.temperature
    return float(
        tempered[best] - log_sum_exp(tempered, 0)[0] - np.logaddexp(0, -float(passage[best]))
    )

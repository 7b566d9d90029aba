"""Ranks a text's passages by how far each, read alone, supports the text's answer."""

import itertools
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from natcat_tf.classifiers import inputs
from natcat_tf.classifiers.explanation import Explanation, Passage
from natcat_tf.classifiers.prediction import Prediction
from natcat_tf.models.decision import log_sum_exp
from natcat_tf.models.engine import Features
from natcat_tf.storage.manifest import FixedLabels
from natcat_tf.system.progress import progress_bar
from natcat_tf.text.passages import passage_spans

if TYPE_CHECKING:
    from natcat_tf.classifiers.fixed_classifier import FixedClassifier

TEXTS_PER_CALL = 32  # Few enough that the engine still remembers the passages that it has read.


def explanations(classifier: FixedClassifier, texts: Any) -> Iterator[Explanation]:
    engine = classifier.engine
    with progress_bar("texts", None) as bar:
        for chunk in itertools.batched(inputs.iterate_texts(texts), TEXTS_PER_CALL, strict=False):
            features, reasons = engine.explain(chunk, bar)
            spans = [passage_spans(text) for text in chunk]
            for text, own, blank in zip(chunk, spans, features.blank, strict=True):
                del own[0 if blank else engine.count_read([text[a:b] for a, b in own]) :]
            pieces = [text[a:b] for text, own in zip(chunk, spans, strict=True) for a, b in own]
            alone = itertools.chain.from_iterable(
                _answers(classifier, each) for each in classifier.features(pieces)
            )
            answers = _answers(classifier, features)
            for text, own, (prediction, logits), fields in zip(
                chunk, spans, answers, reasons, strict=True
            ):
                ranked = sorted(
                    (-_support(classifier.settings, logits, own_logits), start, end, each.scores)
                    for (start, end), (each, own_logits) in zip(own, alone, strict=False)
                    if each.scores
                )
                passages = tuple(Passage(a, b, text[a:b], scores) for _, a, b, scores in ranked)
                yield Explanation(prediction, passages=passages, **fields)


def _answers(
    classifier: FixedClassifier, features: Features
) -> Iterator[tuple[Prediction, np.ndarray]]:
    return zip(classifier.predictions(features), classifier.logits(features), strict=True)


def _support(settings: FixedLabels, text: np.ndarray, passage: np.ndarray) -> float:
    """From both's logits. Where labels compete, the text's best must fit the passage and win it."""
    best = text.argmax()
    if settings.multi_label:
        return float(passage[settings.decide(text[None]).passes[0]].max(initial=passage[best]))
    tempered = passage.astype(float) / settings.temperature
    return float(
        tempered[best] - log_sum_exp(tempered, 0)[0] - np.logaddexp(0, -float(passage[best]))
    )

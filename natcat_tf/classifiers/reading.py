"""From a user's texts to logits, by whole texts or by passages."""

import itertools
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from tqdm.auto import tqdm

from natcat_tf.classifiers.chunks import in_chunks
from natcat_tf.models.decision import BLANK_LOGIT, is_blank
from natcat_tf.models.engine import Features
from natcat_tf.models.passage_scoring import PassageScoring
from natcat_tf.runtime import blas
from natcat_tf.text.passages import CutText, cut_text

if TYPE_CHECKING:
    from natcat_tf.classifiers.fixed_classifier import FixedClassifier

# So few that the engine still remembers them when the next question asks.
PASSAGES_AT_ONCE = 4_096
LOGITS_AT_ONCE = 2**23


def read_logits(classifier: FixedClassifier, texts: Any) -> Iterator[Features]:
    """A chunk of texts at a time. Its `values` are logits, which follow the sorted labels."""
    if not (scoring := classifier.settings.passage_scoring()):
        for features in classifier.features(texts):
            yield to_logits(classifier, features)
    elif classifier.has_encoded(texts):
        rest = iter(texts)
        for features in texts.chunks():
            own = list(itertools.islice(rest, len(features.blank)))
            yield from _by_passages(classifier, scoring, own, features)
    else:
        for chunk, bar in in_chunks(lambda chunk, bar: (chunk, bar), texts):
            yield from _by_passages(classifier, scoring, chunk, bar=bar)


def to_logits(classifier: FixedClassifier, features: Features) -> Features:
    with blas.one_thread():
        return features._replace(values=classifier.head(features.values, features.blank))


def _by_passages(
    classifier: FixedClassifier,
    scoring: PassageScoring,
    texts: Sequence[str],
    encoded: Features | None = None,
    bar: tqdm | None = None,
) -> Iterator[Features]:
    cuts = [cut_text(text, scoring.whole_characters) for text in texts]
    most = min(PASSAGES_AT_ONCE, LOGITS_AT_ONCE // len(classifier.settings.labels))
    groups = np.cumsum([len(cut.passages) for cut in cuts]) // most
    for start, end in itertools.pairwise([0, *np.flatnonzero(np.diff(groups)) + 1, len(cuts)]):
        own = cuts[start:end]
        if encoded:
            wholes = Features(*(part[start:end] for part in encoded))
        else:
            pairs = zip(texts[start:end], own, strict=True)
            wholes = classifier.engine.features([t * cut.is_read_whole for t, cut in pairs], bar)
        yield _combined(classifier, scoring, to_logits(classifier, wholes), own)


def _combined(
    classifier: FixedClassifier, scoring: PassageScoring, wholes: Features, cuts: list[CutText]
) -> Features:
    if not (passages := [passage for cut in cuts for passage in cut.passages]):
        return wholes
    is_read_whole = np.array([cut.is_read_whole for cut in cuts])
    logits = scoring.combine(
        np.where(is_read_whole[:, None], wholes.values, BLANK_LOGIT),
        to_logits(classifier, classifier.engine.features(passages)).values,
        np.repeat(np.arange(len(cuts)), [len(cut.passages) for cut in cuts]),
    )
    truncated = np.array([cut.truncated for cut in cuts]) | (is_read_whole & wholes.truncated)
    return Features(logits, is_blank(logits), truncated)

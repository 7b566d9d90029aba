"""Model-labelled examples of sentiment, feeling and purpose, which categories hardly teach."""

import itertools
import re

import numpy as np
from scipy.special import expit

from natcat_tf.training.corpus import Corpus
from natcat_tf.training.documents import Document
from natcat_tf.training.recipe import Data
from natcat_tf.training.teacher import Teacher
from natcat_tf.training.word_lists import NO_TONE, TONES

# An encoder reads a bare "anger" as a topic. In this sentence it reads it as a tone.
TEMPLATE = "This text expresses {}."
PERSONAL = re.compile(r"\b(i|me|my|we|our|this|so|very|really|best|worst)\b|!", re.IGNORECASE)
# A tone is as likely as not at this many deviations above the usual similarity.
EVEN_DEVIATIONS = 1.5
LOGITS_PER_DEVIATION = 1.6


def tone_corpus(data: Data, documents: list[Document], teacher: Teacher) -> Corpus:
    """The personal texts that the teacher finds strongest in each tone, in equal numbers."""
    texts = [document.text for document in documents if PERSONAL.search(document.text)]
    if not texts:
        raise ValueError(f"Expected personal texts to take tones from. Received none: {data.name}")
    labels = teacher.label_vectors([TEMPLATE.format(tone) for tone in TONES])
    cosines = teacher.text_vectors(texts, data.max_tokens) @ labels.T
    # Some tones are close to every text, and some texts to every tone.
    cosines -= cosines.mean(axis=0)
    cosines -= cosines.mean(axis=1, keepdims=True)
    deviations = cosines / (cosines.std() + 1e-12)

    ranked = np.argsort(-deviations, axis=0, kind="stable").ravel()
    strongest = ((row, TONES[place % len(TONES)]) for place, row in enumerate(ranked))
    rows, tones = zip(*itertools.islice(strongest, data.texts or len(texts)), strict=True)
    fits = expit(LOGITS_PER_DEVIATION * (deviations[list(rows)] - EVEN_DEVIATIONS))
    column = {tone: place for place, tone in enumerate(TONES)}
    return Corpus(
        data,
        [Document(texts[row], ()) for row in rows],
        positives=list(tones),
        negatives=list(TONES),
        catch_alls=NO_TONE,
        soft_targets=lambda some, labels: fits[np.ix_(some, [column[tone] for tone in labels])],
        soft_weight=1.0,
    )

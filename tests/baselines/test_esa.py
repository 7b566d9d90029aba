import numpy as np
import pytest
from scipy.special import expit
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics.pairwise import cosine_similarity

from natcat_tf.baselines import esa
from natcat_tf.baselines.esa import ESA

ARTICLES = [
    "Football is among the sports in which a team scores a goal, goal after goal.",
    "A bank is a business that lends money.",
    "Oil is a business, and its price moves money.",
]
TEXTS, LABELS = ["What a goal", "money for oil", "the team's bank"], ["sports", "business"]


def test_a_text_finds_a_label_with_which_it_shares_no_word():
    assert ESA(ARTICLES).score(TEXTS[:2], LABELS).argmax(axis=1).tolist() == [0, 1]


def test_it_is_the_cosine_of_dense_concept_vectors_in_any_chunks(monkeypatch):
    words = TfidfVectorizer(stop_words="english", sublinear_tf=True)
    articles = words.fit_transform(ARTICLES).toarray()
    concepts = [words.transform(each).toarray() @ articles.T for each in (TEXTS, LABELS)]
    monkeypatch.setattr(esa, "CELLS_AT_ONCE", 3)
    scores = ESA(ARTICLES).score(TEXTS, {"a": "Sports", "b": "business"})
    np.testing.assert_allclose(expit(scores), cosine_similarity(*concepts), atol=1e-9)


def test_only_the_nearest_articles_count(monkeypatch):
    model = ESA(ARTICLES)
    assert model.cosines("a bank that lends money", ["oil"]) > 0
    monkeypatch.setattr(esa, "CONCEPTS", 1)
    assert model.cosines("a bank that lends money", ["oil"]) == 0


def test_unknown_words_tie_and_bad_labels_are_refused():
    model = ESA(ARTICLES)
    scores = model.score(["zzz", "", None], LABELS)
    assert np.isfinite(scores).all() and np.ptp(scores) == 0
    with pytest.raises(TypeError, match="never split"):
        model.score(TEXTS, "sports,business")


def test_the_fingerprint_follows_the_distinct_articles():
    assert ESA(ARTICLES * 2).fingerprint == ESA(ARTICLES).fingerprint
    assert ESA(ARTICLES[1:]).fingerprint != ESA(ARTICLES).fingerprint

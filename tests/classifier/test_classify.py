import copy
import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import tensorflow as tf
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from scipy.special import expit, softmax

from natcat_tf import zoo
from natcat_tf.classifiers import inputs
from natcat_tf.models import network_engine
from natcat_tf.text import windows

KINDS = [("dual", "bert"), ("one_pass", "roberta"), ("one_pass", "bert"), ("pair", "roberta")]
LABELS = ["sports", "business", "science technology"]
TEXTS = ["oil prices rise", "the team won the football match " * 9, "a new chip", "bank " * 700]


@pytest.fixture(params=KINDS, ids="-".join)
def any_model(request, tiny_model):
    return tiny_model(*request.param)


@pytest.fixture
def model(tiny_model):
    return tiny_model("dual", "bert")


def afresh(model, texts, labels):
    """Scores that the network really computes, whatever it has seen before."""
    model.engine.forget()
    model._fixed.cache_clear()
    return model.score(texts, labels)


def test_a_logit_is_the_same_alone_among_500_in_any_order_and_any_batch(any_model):
    alone = np.array([[afresh(any_model, t, [name])[0, 0] for name in LABELS] for t in TEXTS[:3]])
    assert np.ptp(alone, axis=0).min() > 0.005 and np.ptp(alone, axis=1).min() > 0.005
    random = np.random.default_rng(0)
    labels = random.permutation(
        [*LABELS, *(f"{'news ' * (n % 5)}{n}" for n in range(500))]
    ).tolist()
    among = afresh(any_model, TEXTS[2::-1], labels)[::-1, [labels.index(name) for name in LABELS]]
    np.testing.assert_allclose(among, alone, atol=1e-3)
    np.testing.assert_allclose(afresh(any_model, TEXTS, LABELS[::-1])[:3, ::-1], alone, atol=1e-3)


@settings(
    max_examples=40,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
@given(
    texts=st.lists(st.text(st.characters(), max_size=80), min_size=1, max_size=5),
    labels=st.lists(st.text(st.characters(), max_size=12), min_size=1, max_size=4, unique=True),
)
def test_any_unicode_is_finite_and_free_of_batch_and_order(any_model, texts, labels):
    labels = [f"{index} {label}" for index, label in enumerate(labels)]
    together = afresh(any_model, texts, labels)
    assert np.isfinite(together).all()
    apart = [afresh(any_model, [text], labels[::-1])[0, ::-1] for text in texts]
    np.testing.assert_allclose(apart, together, atol=1e-3)
    assert not any(map(math.isnan, any_model.classify(texts[0], labels).scores.values()))


def test_scores_are_the_softmax_of_the_logits_best_first(model):
    prediction = model.classify(TEXTS[0], LABELS)
    expected = softmax(model.score(TEXTS[0], LABELS)[0] / model.temperature)
    assert prediction.scores == pytest.approx(dict(zip(LABELS, expected, strict=True)), abs=1e-5)
    assert list(prediction.scores.values()) == sorted(prediction.scores.values(), reverse=True)
    assert (prediction.label, prediction.score) == next(iter(prediction.scores.items()))
    assert prediction.labels == (prediction.label,)


def test_one_label_gets_its_independent_probability(model):
    expected = expit(model.score(TEXTS[0], ["sports"])[0, 0])
    assert model.classify(TEXTS[0], ["sports"]).score == pytest.approx(expected, abs=1e-5)


def test_the_threshold_applies_to_the_independent_probability(model):
    best = expit(model.score(TEXTS[0], LABELS[:2])).max()
    assert model.classify(TEXTS[0], LABELS[:2], threshold=best - 1e-4).label is not None
    abstained = model.classify(TEXTS[0], LABELS[:2], threshold=best + 1e-4)
    assert (abstained.label, abstained.labels) == (None, ())
    assert sum(abstained.scores.values()) == pytest.approx(1)


def test_min_score_applies_to_the_reported_score_and_is_saved(model, tmp_path):
    plain = model.classify(TEXTS[0], LABELS)
    assert model.classify(TEXTS[0], LABELS, min_score=plain.score) == plain
    model.with_labels(LABELS, min_score=plain.score + 1e-4).save(tmp_path / "sure")
    sure = zoo.load(tmp_path / "sure")
    abstained = sure.classify(TEXTS[0])
    assert (abstained.label, abstained.labels) == (None, ())
    assert abstained.score == pytest.approx(plain.score, abs=1e-6)
    assert sure.with_options(min_score=None).classify(TEXTS[0]).label == plain.label


def test_min_score_replaces_the_default_bar_of_multi_label(model):
    fixed = model.with_labels(LABELS, multi_label=True)
    low = copy.replace(fixed, head=copy.replace(fixed.head, bias=fixed.head.bias - 10))
    first, second, _ = (scores := low.classify(TEXTS[0]).scores)
    assert low.classify(TEXTS[0]).labels == ()
    assert low.with_options(min_score=scores[second]).classify(TEXTS[0]).labels == (first, second)


def test_multi_label_keeps_those_that_pass(model):
    independent = dict(zip(LABELS, expit(model.score(TEXTS[0], LABELS)[0]), strict=True))
    first, second, _ = sorted(independent, key=independent.get, reverse=True)
    found = model.classify(TEXTS[0], LABELS, multi_label=True, threshold=independent[second] - 1e-5)
    assert found.labels == (first, second)
    assert found.scores == pytest.approx(independent, abs=1e-5)


def test_a_mapping_reports_names_and_scores_words(model):
    named = model.classify(TEXTS[0], {"a, b": "sports", "c": "business"}).scores
    plain = model.classify(TEXTS[0], ["sports", "business"]).scores
    assert named == pytest.approx({"a, b": plain["sports"], "c": plain["business"]})


def test_each_text_may_have_its_own_labels(model):
    own = [LABELS, {"x": "refund"}, LABELS, ["bug", "billing"]]
    for found, text, labels in zip(model.classify(TEXTS, own), TEXTS, own, strict=True):
        assert found.scores == pytest.approx(model.classify(text, labels).scores, abs=1e-5)
    with pytest.raises(ValueError, match=r"each of the 4 texts. Received 2"):
        model.classify(TEXTS, own[:2])


@pytest.mark.parametrize("written", ["card_arrival", "CardArrival", "CARD-ARRIVAL", "Card/Arrival"])
def test_labels_as_people_write_them_score_like_plain_words(any_model, written):
    assert any_model.score(TEXTS[0], [written]) == any_model.score(TEXTS[0], ["card arrival"])


def test_symbols_keep_labels_apart(any_model):
    assert len(set(any_model.score(TEXTS[0], ["C", "C++", "C#"])[0])) == 3


def test_ties_do_not_depend_on_order(tiny_folder, monkeypatch):
    model = zoo.load(tiny_folder("one_pass", "bert"))
    monkeypatch.setattr(model.engine, "logits", lambda *_: np.zeros((1, len(LABELS))))
    assert model.classify(TEXTS[0], LABELS) == model.classify(TEXTS[0], LABELS[::-1])


@pytest.mark.parametrize(
    ("labels", "error", "cause"),
    [
        ([], ValueError, "no labels"),
        ("sports,business", TypeError, "never split"),
        (None, TypeError, "list or a mapping"),
        (["sports", " "], ValueError, "blank label"),
        ({"sports": ""}, ValueError, "blank label"),
        (["sports", "sports"], ValueError, "repeated label: 'sports'"),
        (["sports", 3], TypeError, "to be a string"),
        (["Sports", "sports"], ValueError, "read the same: 'Sports' and 'sports'"),
        (["sports", "😀"], ValueError, "words that the model knows"),
        (["sports", "__"], ValueError, "words that the model knows"),
        (["a " * 300], ValueError, "at most 200 tokens"),
        (["a" * 5000], ValueError, "at most 2,000 characters"),
    ],
)
def test_bad_labels_name_the_cause(model, labels, error, cause):
    with pytest.raises(error, match=cause):
        model.classify("oil", labels)


def test_endless_labels_are_refused(model):
    with pytest.raises(ValueError, match=f"at most {inputs.MAX_LABELS:,} labels"):
        model.classify(["oil"], map(str, range(10**12)))


@pytest.mark.parametrize("option", ["min_score", "threshold"])
@pytest.mark.parametrize("value", [-0.1, 50, math.nan, "0.5"])
def test_a_bad_bar_is_refused(model, option, value):
    with pytest.raises(ValueError, match=f"{option} from 0 to 1"):
        model.classify("oil", LABELS, **{option: value})


def test_any_iterable_of_texts_gives_the_same(model):
    pandas = pytest.importorskip("pandas")
    expected = model.classify(TEXTS, LABELS)
    dataset = tf.data.Dataset.from_tensor_slices(TEXTS)
    for texts in (
        iter(TEXTS),
        np.array(TEXTS),
        pandas.Series(TEXTS, index=[9, 3, 3, 0]),
        dataset,
        dataset.batch(3),
        dataset.filter(lambda _: True),
        tf.constant(TEXTS),
    ):
        assert model.classify(texts, np.array(LABELS)) == expected
    assert pandas.DataFrame(expected)["label"].tolist() == [p.label for p in expected]
    assert model.classify(pandas.Series([None], dtype="string"), LABELS)[0].label is None
    with pytest.raises(TypeError, match="one column of a table"):
        model.classify(pandas.DataFrame({"text": TEXTS}), LABELS)


def test_missing_and_blank_texts_get_no_label(any_model):
    *blanks, real = any_model.classify([None, math.nan, "", " \n\u200b", "oil"], LABELS)
    assert [(p.label, p.score, p.scores, p.labels) for p in blanks] == [(None, None, {}, ())] * 4
    assert real.label in LABELS
    assert any_model.classify(None, LABELS).label is None
    assert any_model.classify([], LABELS) == []
    assert any_model.score([], LABELS).shape == (0, 3)


def test_another_type_names_its_row(model):
    with pytest.raises(TypeError, match=r"row 1. Received: 7 \(int\)"):
        model.classify(["oil", 7], LABELS)


def test_a_long_text_is_the_mean_of_its_windows(tiny_model):
    model = tiny_model("one_pass", "bert")
    halves = ["oil " * 200, "team " * 200]
    whole = model.score("".join(halves), LABELS)[0]
    np.testing.assert_allclose(whole, model.score(halves, LABELS).mean(axis=0), atol=1e-4)


def test_a_prediction_says_when_its_text_was_cut(model):
    fits = "oil " * windows.MAX_TEXT_TOKENS
    whole, cut, huge = model.classify([fits, fits + "team " * 99, "x" * 10**7], LABELS)
    assert [p.truncated for p in (whole, cut, huge)] == [False, True, True]
    assert cut.scores == pytest.approx(whole.scores, abs=1e-5)


def test_many_chunks_come_back_in_order(model, monkeypatch):
    texts = [f"{'news ' * (n % 7)}{n}" for n in range(1100)]
    monkeypatch.setattr(network_engine, "TOKENS_PER_CALL", 500)
    np.testing.assert_allclose(
        afresh(model, texts, LABELS)[::157], afresh(model, texts[::157], LABELS), atol=1e-3
    )


def test_threads_share_a_model(tiny_folder):
    model = zoo.load(tiny_folder("one_pass", "roberta"))
    jobs = [([f"oil {n}", f"team {n % 3}"], [f"news {n % 5}", "sports"]) for n in range(40)]
    with ThreadPoolExecutor(8) as pool:
        shared = list(pool.map(lambda job: model.score(*job), jobs))
    np.testing.assert_allclose(shared, [afresh(model, *job) for job in jobs], atol=1e-3)

"""On synthetic vectors, where the right answers are known and the label vectors are poor."""

import numpy as np
import pytest

from natcat_tf.learning.adaptation import adapt

SIZE = 64


def world(seed, shares, texts=900, spread=0.5):
    """Clustered unit vectors, their classes, and a head whose labels are noisy and biased."""
    random = np.random.default_rng(seed)
    centres = random.normal(size=(len(shares), SIZE))
    classes = random.choice(len(shares), texts, p=np.divide(shares, sum(shares)))
    vectors = 2 + spread * centres[classes] + random.normal(size=(texts, SIZE))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    weights = centres + random.normal(size=centres.shape)
    weights = (weights - weights.mean(axis=1, keepdims=True)).T * 1.5
    return vectors.astype("float32"), classes, (weights, random.normal(0, 1, len(shares)))


def accuracy(vectors, classes, head):
    return np.mean((vectors @ head[0] + head[1]).argmax(axis=1) == classes)


def adapted(vectors, head, answers=None, multi_label=False):
    answers = np.full((len(vectors), len(head[1])), -1) if answers is None else answers
    return adapt(vectors, *head, answers, temperature=1.0, multi_label=multi_label)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(
    "shares", [(1, 1, 1, 1), (30, 5, 1, 1), (1, 1, 1, 0, 0), (19, 1), (1, 0)], ids=str
)
def test_unlabelled_texts_do_no_harm_however_unequal_the_classes(seed, shares):
    vectors, classes, head = world(seed, shares)
    before, after = (accuracy(vectors, classes, h) for h in (head, adapted(vectors, head)))
    assert after >= before - 0.01


def test_unlabelled_texts_help_on_other_texts_too():
    gains = []
    for seed in range(5):
        vectors, classes, head = world(seed, (1, 1, 1, 1), texts=1800)
        new, rest = adapted(vectors[:900], head), (vectors[900:], classes[900:])
        gains.append(accuracy(*rest, new) - accuracy(*rest, head))
    assert np.mean(gains) > 0.05


@pytest.mark.parametrize("multi_label", [False, True])
def test_answers_overrule_labels_that_mislead(multi_label):
    vectors, classes, (weights, bias) = world(0, (1, 1, 1))
    head, answers = (weights[:, [1, 2, 0]], bias), np.eye(3)[classes[:300]]
    new = adapted(vectors[:300], head, answers, multi_label)
    assert accuracy(vectors[300:], classes[300:], head) < 0.2
    assert accuracy(vectors[300:], classes[300:], new) > 0.85


def test_answers_for_one_label_alone_do_not_draw_in_the_other_texts():
    vectors, classes, head = world(1, (1, 1, 1))
    answers = np.full((len(vectors), 3), -1)
    answers[np.flatnonzero(classes == 0)[:100]] = [1, 0, 0]
    new = adapted(vectors, head, answers)
    assert accuracy(vectors, classes, new) >= accuracy(vectors, classes, head)


def test_neither_order_nor_repeats_matter():
    vectors, _, head = world(2, (3, 1, 1))
    again = adapted(np.concatenate([vectors[::-1], vectors[:1].repeat(500, axis=0)]), head)
    for expected, found in zip(adapted(vectors, head), again, strict=True):
        np.testing.assert_allclose(found, expected, atol=1e-4)


@pytest.mark.parametrize("texts", [1, 2, 11])
@pytest.mark.parametrize("labels", [1, 2, 30])
def test_a_handful_of_texts_change_almost_nothing(texts, labels):
    vectors, _, head = world(3, (1,) * labels, texts=texts)
    weights, bias = adapted(vectors, head)
    np.testing.assert_allclose(vectors @ weights + bias, vectors @ head[0] + head[1], atol=0.2)


def test_a_scorers_logits_get_a_slope_and_a_bias_each():
    random = np.random.default_rng(4)
    answers = np.eye(3)[random.choice(3, 600)]
    logits = 3 * answers + random.normal(size=answers.shape) + [4, 0, 0]
    weights, bias = adapted(logits[:100], (np.ones(3), np.zeros(3)), answers[:100])
    assert weights.shape == (3,)
    assert np.mean((logits * weights + bias).argmax(axis=1) == answers.argmax(axis=1)) > 0.93


def test_a_scorers_firm_rejections_are_not_taken_for_a_bias():
    random = np.random.default_rng(5)
    classes = random.choice(4, 600)
    # Every label scores alike where it fits, but a narrow one falls much lower elsewhere.
    logits = np.where(np.eye(4)[classes], 1.0, [-3, -3, -3, -12]) + random.normal(size=(600, 4))
    rivals = (classes == 0) & (random.random(600) < 0.5)
    logits[rivals, 3] = random.normal(-2, 1, rivals.sum())
    weights, bias = adapted(logits, (np.ones(4), np.zeros(4)))
    before, after = (
        np.mean(x.argmax(axis=1) == classes) for x in (logits, logits * weights + bias)
    )
    assert after >= before - 0.01

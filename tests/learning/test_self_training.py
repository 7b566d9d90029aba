import tracemalloc

import numpy as np
import pytest
from synthetic_piles import scorer_world, world

from natcat_tf.learning import self_training, space


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(
    "shares", [(1, 1, 1, 1), (30, 5, 1, 1), (1, 1, 1, 0, 0), (19, 1), (1, 0), (1, 0, 0, 0)], ids=str
)
@pytest.mark.parametrize("spread", [0.2, 0.5])
def test_unlabelled_texts_do_no_harm_however_unequal_the_classes(seed, shares, spread):
    pile = world(seed, shares, spread=spread)
    assert pile.accuracy(pile.adapted()) >= pile.accuracy() - 0.02


def test_the_subtopics_of_one_class_are_not_shared_out_among_the_labels():
    pile = world(0, (1, 1, 1, 1))
    pile.classes[:] = 0
    pile.learner.head.bias[0] += 4
    assert 0.6 < pile.accuracy() < 0.95
    assert pile.accuracy(pile.adapted()) >= pile.accuracy() - 0.02


def test_unlabelled_texts_help_on_other_texts_too():
    gains = []
    for seed in range(5):
        whole = world(seed, (1, 1, 1, 1), texts=1800, bias=0.3)
        new, rest = whole.part(slice(900)).adapted(), whole.part(slice(900, None))
        gains.append(rest.accuracy(new) - rest.accuracy())
    assert np.mean(gains) > 0.05


def test_neither_order_nor_repeats_nor_a_second_time_matter():
    pile = world(2, (1, 1, 1), bias=0.3)
    once = pile.adapted()
    assert np.abs(pile.logits(once) - pile.logits()).max() > 0.5
    for again in (pile.part([*range(899, -1, -1), *[0] * 500]).adapted(), pile.adapted({}, once)):
        np.testing.assert_allclose(pile.logits(again), pile.logits(once), atol=1e-4)


@pytest.mark.parametrize("texts", [1, 2, 11])
@pytest.mark.parametrize("labels", [1, 2, 30])
def test_a_handful_of_texts_change_almost_nothing(texts, labels):
    pile = world(3, (1,) * labels, texts=texts)
    np.testing.assert_allclose(pile.logits(pile.adapted()), pile.logits(), atol=0.2)


def test_a_scorers_firm_rejections_are_not_taken_for_a_bias():
    random = np.random.default_rng(5)
    classes = random.choice(4, 600)
    # Every label scores alike where it fits, but a narrow one falls much lower elsewhere.
    logits = np.where(np.eye(4)[classes], 1.0, [-3, -3, -3, -12]) + random.normal(size=(600, 4))
    rivals = (classes == 0) & (random.random(600) < 0.5)
    logits[rivals, 3] = random.normal(-2, 1, rivals.sum())
    pile = scorer_world(logits, classes)
    assert pile.accuracy(pile.adapted()) >= pile.accuracy() - 0.01


def test_memory_does_not_grow_with_texts_times_labels(monkeypatch):
    monkeypatch.setattr(self_training, "MAX_SCORES", 50_000)
    monkeypatch.setattr(space, "SCORES_AT_ONCE", 50_000)
    pile = world(0, (1,) * 500, texts=8_000, spread=2)
    tracemalloc.start()
    pile.adapted(pile.answers(range(3_000)))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 8_000 * 500 * 4  # One array of every score.

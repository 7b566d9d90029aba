import copy
import itertools

import numpy as np
import pytest
from synthetic_piles import SIZE, scorer_world, world, zero_shot

from natcat_tf.learning import teaching
from natcat_tf.learning.adaptation import Adaptation
from natcat_tf.learning.lessons import Lessons
from natcat_tf.learning.validation import cross_validate, paired_gain


@pytest.mark.parametrize("multi_label", [False, True])
def test_answers_overrule_labels_that_mislead(multi_label):
    pile = world(0, (1, 1, 1))
    head = pile.learner.head
    pile.learner = zero_shot(head.weights[:, [1, 2, 0]], head.bias, multi_label)
    taught, rest = pile.part(slice(300)), pile.part(slice(300, None))
    assert rest.accuracy() < 0.2
    assert rest.accuracy(taught.adapted(taught.answers())) > 0.85


def test_answers_for_one_label_alone_do_not_draw_in_the_other_texts():
    pile = world(1, (1, 1, 1))
    new = pile.adapted(pile.answers(np.flatnonzero(pile.classes == 0)[:100]))
    assert pile.accuracy(new) >= pile.accuracy()


def test_a_biased_label_is_corrected_though_a_rare_one_has_no_answer():
    pile = world(0, (1, 1, 1, 0), bias=0)
    pile.learner.head.bias[0] += 8
    start = copy.replace(pile.learner, zero_shot=None)
    assert (
        pile.accuracy() < 0.5 and pile.accuracy(pile.adapted(pile.answers(range(60)), start)) > 0.85
    )


def test_a_common_label_that_got_no_answers_keeps_most_of_its_texts():
    for seed in range(3):
        pile = world(seed, (1, 1, 1, 1), bias=0)
        taught = pile.adapted(pile.answers(np.flatnonzero(pile.classes < 3)[:30]))
        left_out = pile.part(pile.classes == 3)
        assert left_out.accuracy(taught) > 0.5


def test_a_scorers_logits_get_a_slope_and_a_bias_each():
    random = np.random.default_rng(4)
    classes = random.choice(3, 600)
    pile = scorer_world(3 * np.eye(3)[classes] + random.normal(size=(600, 3)) + [4, 0, 0], classes)
    new = pile.part(slice(100)).adapted(pile.answers(range(100)))
    assert new.head.weights.shape == (3,)
    assert pile.accuracy(new) > 0.93


@pytest.mark.parametrize("multi_label", [False, True])
def test_rounds_on_one_pile_end_where_all_at_once_does(multi_label):
    pile = world(0, (5, 2, 1), spread=0.25, multi_label=multi_label)
    learner = None
    for rows in itertools.batched(range(120), 10, strict=True):
        learner = pile.adapted(pile.answers(rows), learner)
    at_once = pile.adapted(pile.answers(range(120)))
    np.testing.assert_allclose(pile.logits(learner), pile.logits(at_once), atol=0.1)
    assert pile.adapted(pile.answers(range(120)), learner) is learner


def test_a_corrected_answer_replaces_the_old_one():
    pile = world(0, (1, 1, 1), spread=0.25)
    right = pile.answers(range(60))
    slipped = pile.adapted(right | {row: ((right[row][0] + 1) % 3,) for row in range(10)})
    mended = pile.adapted(pile.answers(range(10)), slipped)
    np.testing.assert_allclose(pile.logits(mended), pile.logits(pile.adapted(right)), atol=0.1)


def loss_from_rounds(*, one_class_a_round):
    """Against all at once, where each round has only its own texts."""
    losses = []
    for seed in range(5):
        pile = world(seed, (6, 2, 1, 1), texts=2_000, spread=0.25)
        rows = np.argsort(pile.classes[:200], kind="stable") if one_class_a_round else range(200)
        learner = start = pile.adapted()
        for some in np.array_split(rows, 5):
            learner = pile.part(some).adapted(pile.part(some).answers(), learner)
        rest = pile.part(slice(200, None))
        at_once = pile.adapted(pile.answers(rows), start)
        losses.append(rest.macro_f1(at_once) - rest.macro_f1(learner))
    return np.mean(losses)


def test_rounds_without_the_earlier_texts_lose_little():
    assert loss_from_rounds(one_class_a_round=False) < 0.02


def test_centres_keep_the_classes_of_earlier_rounds(monkeypatch):
    with_centres = loss_from_rounds(one_class_a_round=True)
    monkeypatch.setattr(teaching, "ANSWERS_A_CENTRE", 1_000)
    assert with_centres < loss_from_rounds(one_class_a_round=True) / 2


def test_a_large_class_does_not_swamp_the_others():
    pile = world(0, (1, 1, 1), texts=3_000, spread=0.3)
    few = pile.adapted(pile.answers(range(45)))
    flood = pile.part(1_000 + np.flatnonzero(pile.classes[1_000:] == 0))
    others = pile.part(45 + np.flatnonzero(pile.classes[45:1_000] != 0))
    assert others.accuracy(flood.adapted(flood.answers(), few)) > others.accuracy(few) - 0.1


@pytest.mark.parametrize("texts", [1, 4, 30, 300])
def test_nothing_kept_is_one_texts_vector(texts):
    pile = world(0, (20, 5, 1), texts=texts)
    arrays = pile.adapted(pile.answers()).lessons.to_arrays(3)
    kept = [arrays["centres"], arrays.get("mean", []), arrays.get("directions", np.zeros(0)).T]
    kept = np.concatenate([np.reshape(each, (-1, SIZE)) for each in kept])
    distances = np.linalg.norm(kept[:, None] - pile.features, axis=2)
    assert distances.min(initial=1) > 0.2
    assert not np.isin(arrays["keys"], pile.pile.keys).any()


def test_lessons_survive_as_arrays():
    pile = world(0, (1, 1, 1), multi_label=True)
    first = pile.adapted(pile.answers(range(40)) | {40: (), 41: (0, 2)})
    restored = copy.replace(first, lessons=Lessons.from_arrays(first.lessons.to_arrays(3), 3, SIZE))
    assert restored.lessons.answers == first.lessons.answers
    more = pile.part(slice(50, 70))
    one, other = (pile.logits(more.adapted(more.answers(), each)) for each in (first, restored))
    np.testing.assert_allclose(one, other, atol=1e-3)


def test_the_gain_is_judged_on_untaught_texts_that_were_held_out():
    pile = world(0, (1, 1), texts=120, spread=0)  # Nothing can be learnt, only remembered.
    twice = pile.part([*range(120)] * 2)
    taught = twice.adapted(twice.answers(range(20)))
    gain = cross_validate(Adaptation(taught, twice.pile, twice.answers()))
    assert gain.texts == 100
    assert gain.after < 0.65 < pile.accuracy(twice.adapted(twice.answers()))
    assert cross_validate(Adaptation(taught, twice.pile, twice.answers(range(20)))) is None


@pytest.mark.parametrize("texts", [15, 200])
def test_the_gains_interval_covers_the_truth(texts):
    random, covered = np.random.default_rng(0), []
    for _ in range(500):
        before = random.random(texts) < 0.6
        after = np.where(random.random(texts) < 0.5, before, random.random(texts) < 0.8)
        low, high = paired_gain(before, after).interval
        covered.append(low <= 0.1 <= high)
    assert 0.92 < np.mean(covered) < 0.99

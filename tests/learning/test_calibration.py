import re

import numpy as np
import pytest
from synthetic_piles import scorer_world, world

from natcat_tf.learning.calibration import calibrate, lowest_bar

SCORES = np.linspace(0, 1, 10_001)


def bars(chance, size, accuracy=0.9):
    """Those of 300 samples in which a text with each of `SCORES` has that `chance` to be right."""
    for seed in range(300):
        random = np.random.default_rng(seed)
        rows = random.integers(len(SCORES), size=size)
        wrong = np.where(random.random(size) < chance[rows], -1, SCORES[rows])
        yield lowest_bar(SCORES[rows], wrong, accuracy)


@pytest.mark.parametrize("size", [30, 100, 500])
@pytest.mark.parametrize(
    "chance",
    [0.7 + 0.3 * SCORES, np.full_like(SCORES, 0.895), np.where(SCORES > 0.8, 0.5, 0.99)],
    ids=["rising", "just short", "worst when surest"],
)
def test_a_false_promise_is_as_rare_as_stated(chance, size):
    false = [bar is not None and chance[bar <= SCORES].mean() < 0.9 for bar in bars(chance, size)]
    assert np.mean(false) <= 0.1


def test_it_keeps_most_of_what_hindsight_would():
    chance = 1 - 0.6 * (1 - SCORES) ** 2  # 90% of the highest 70.7% are right.
    assert np.mean([1 - (bar or 1) for bar in bars(chance, 500)]) > 0.7 * 0.707


def flawless(texts):
    classes = np.arange(texts) % 2
    return scorer_world(np.eye(2)[classes] * np.linspace(1, 5, texts)[:, None], classes)


def test_too_few_answers_say_how_many_more_would_do():
    few = flawless(20)
    with pytest.raises(ValueError, match="Received 20") as refusal:
        calibrate(few.learner, few.pile, few.answers(), 0.95)
    enough = flawless(20 + int(re.search(r"about (\d+) more", str(refusal.value))[1]))
    assert 45 <= len(enough.classes) <= 50  # 0.95 ** 45 is just under 0.1.
    assert calibrate(enough.learner, enough.pile, enough.answers(), 0.95)[1].kept == 1


def test_a_poor_classifier_is_told_that_more_answers_will_not_help():
    pile = world(0, (1, 1, 1), spread=0)
    with pytest.raises(ValueError, match="hardly help"):
        calibrate(pile.learner, pile.pile, pile.answers(), 0.9)


@pytest.mark.parametrize("multi_label", [False, True])
def test_the_promise_holds_on_other_texts_and_taught_ones_are_left_out(multi_label):
    whole = world(0, (1, 1, 1), texts=6_000, spread=0.25, multi_label=multi_label)
    pile, rest = whole.part(slice(1_000)), whole.part(slice(1_000, None))
    learner = pile.adapted(pile.answers(range(200)))
    bar, guarantee = calibrate(learner, pile.pile, pile.answers(), 0.9)
    assert (guarantee.answers, guarantee.taught) == (800, 200)
    chosen = np.concatenate(
        [learner.chosen(each) for _, each in learner.decisions(rest.pile, np.arange(5_000), bar)]
    )
    kept = chosen.any(axis=1)
    assert rest.accuracy(learner) < 0.9 <= (chosen == np.eye(3)[rest.classes]).all(1)[kept].mean()
    assert kept.mean() == pytest.approx(guarantee.kept, abs=0.05)

import numpy as np
import pytest
from synthetic_piles import world

from natcat_tf.learning.from_teacher import MIN_TEXTS, learn_from_teacher


def teacher_of(pile, classes, labels, asked, accuracy=0.85):
    """It is wrong at random, and its scores say how often."""
    random = np.random.default_rng(1)
    wrong = random.integers(labels, size=len(pile))
    said = np.where(random.random(len(pile)) < accuracy, classes, wrong)

    def ask(rows):
        asked.extend(rows.tolist())
        return accuracy * np.eye(labels)[said[rows]] + (1 - accuracy) / labels

    return ask


@pytest.mark.parametrize("shares", [[1, 1, 1, 1], [10, 4, 2, 1, 1]])
def test_a_fallible_teacher_gains_3_points_on_new_texts_and_never_loses_3(shares):
    gains = []
    for seed in range(5):
        both = world(seed, shares, texts=2_000, spread=0.3)
        own, new, asked = both.part(slice(1_000)), both.part(slice(1_000, None)), []
        ask = teacher_of(own.pile, own.classes, len(shares), asked)
        taught = learn_from_teacher(own.learner, own.pile, ask)
        assert len(set(asked)) == len(asked) == MIN_TEXTS
        assert not taught.lessons.answers
        gains.append(new.macro_f1(taught) - new.macro_f1(own.adapted()))
    assert np.mean(gains) > 0.03
    assert min(gains) > -0.03


def test_independent_labels_learn_when_to_pass():
    own = world(0, [3, 2, 1], multi_label=True)
    gold = np.eye(3)[own.classes]
    taught = learn_from_teacher(own.learner, own.pile, lambda rows: 0.02 + 0.96 * gold[rows])
    assert np.mean((own.logits(taught) > 0) == gold) > 0.95 > np.mean((own.logits() > 0) == gold)


def test_texts_that_a_person_answered_are_not_asked_and_keep_their_answers():
    own, asked = world(0, [1, 1], texts=120), []
    before = own.adapted(own.answers(range(80)))
    contrary = teacher_of(own.pile, 1 - own.classes, 2, asked)
    taught = learn_from_teacher(before, own.pile, contrary)
    assert sorted(asked) == list(range(80, 120))
    assert own.part(slice(80)).accuracy(taught) > 0.95
    assert taught.lessons.answers == before.lessons.answers

import numpy as np
import pytest
from synthetic_piles import world

from natcat_tf.learning import review
from natcat_tf.learning.audit import audit


def test_reviewed_answers_teach_more_than_random_ones_on_a_skewed_pile():
    leads = []
    for seed in range(10):
        whole = world(seed, (12, 6, 3, 1, 1), texts=2_500, spread=0.4)
        pile, rest = whole.part(slice(1_500)), whole.part(slice(1_500, None))
        learner = start = pile.adapted()
        for _ in range(4):
            learner = pile.adapted(
                pile.answers(review.most_useful(learner, pile.pile, 15)), learner
            )
        at_random = pile.adapted(pile.answers(range(60)), start)
        leads.append(rest.macro_f1(learner) - rest.macro_f1(at_random))
    assert np.mean(leads) > 0.01


def test_review_seeks_out_a_rare_label():
    picked = []
    for seed in range(6):
        pile = world(seed, (60, 60, 1), texts=3_000, bias=0)
        learner = pile.adapted(pile.answers(np.flatnonzero(pile.classes < 2)[:40]))
        picked += [*pile.classes[review.most_useful(learner, pile.pile, 20)]]
    assert np.mean(np.equal(picked, 2)) > 5 / 121  # Five times its share.


@pytest.mark.parametrize("multi_label", [False, True])
def test_review_gives_no_copy_and_nothing_taught(multi_label, monkeypatch):
    monkeypatch.setattr(review, "PICKS_A_POOL", 7)
    pile = world(0, (1, 1), texts=50, multi_label=multi_label).part([*range(50)] * 3)
    learner = pile.adapted(pile.answers(range(60, 70)))
    rows = review.most_useful(learner, pile.pile, 1_000)
    assert sorted(row % 50 for row in rows) == [*range(10), *range(20, 50)]
    sample = review.random_sample(learner, pile.pile, 1_000)
    assert sorted(sample) == [row for row in range(150) if not 10 <= row % 50 < 20]
    assert review.random_sample(learner, pile.pile, 9) == sample[:9] != sorted(sample[:9])


@pytest.mark.parametrize("multi_label", [False, True])
@pytest.mark.parametrize("taught", [False, True])
def test_audit_ranks_flipped_answers_first_even_if_it_was_taught_them(multi_label, taught):
    pile = world(0, (1, 1, 1, 1), texts=400, multi_label=multi_label)
    answers = pile.answers() | {row: ((int(pile.classes[row]) + 1) % 4,) for row in range(40)}
    findings = audit(pile.adapted(answers) if taught else pile.learner, pile.pile, answers)
    mended = [found.row < 40 and found.columns == (pile.classes[found.row],) for found in findings]
    assert sum(mended[:40]) >= 30
    assert [found.doubt for found in findings] == sorted((f.doubt for f in findings), reverse=True)


def test_audit_finds_the_copy_that_disagrees():
    pile = world(0, (1, 1), texts=100, spread=1).part([*range(100), 0, 0])
    answers = pile.answers() | {101: (1 - int(pile.classes[0]),)}
    assert [found.row for found in audit(pile.learner, pile.pile, answers)] == [101]


def test_audit_is_not_misled_by_the_wrong_answers_themselves(monkeypatch):
    def flips_found():
        found = 0
        for seed in range(3):
            pile = world(seed, (1,) * 6, texts=500, spread=0.4)
            flips = {row: ((int(pile.classes[row]) + 1) % 6,) for row in range(100)}
            findings = audit(pile.learner, pile.pile, pile.answers() | flips)
            found += sum(each.row < 100 for each in findings[:100])
        return found

    twice = flips_found()
    monkeypatch.setattr("natcat_tf.learning.audit.UNLIKELY", 0)
    assert twice > flips_found()

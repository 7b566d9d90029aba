"""Finds given answers that are probably wrong."""

import collections
import copy
from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np

from natcat_tf.learning.adaptation import Adaptation
from natcat_tf.learning.learner import Learner
from natcat_tf.learning.pile import Answers, Pile, answer_matrix
from natcat_tf.learning.teaching import head_start
from natcat_tf.learning.validation import out_of_fold

UNLIKELY = 0.3  # An answer with less than this part of the best label's score teaches no judge.


class Finding(NamedTuple):
    row: int
    doubt: float  # From 0 to 1.
    columns: tuple[int, ...]  # Of the labels that it would give, best first.
    best_score: float


def audit(learner: Learner, pile: Pile, answers: Answers) -> list[Finding]:
    """The answers that differ from what the other answers teach, the most doubtful first.

    Where labels compete, the doubt is the score of all but the given label. Wrong answers mislead
    the judges too, so they judge again without the unlikely ones. With independent labels, the
    doubt is how far the most contradicted label's score is from its answer.
    """
    adaptation = Adaptation(learner, pile, answers)
    findings = _ranked(_judged(adaptation, answers))
    if learner.competing and (unlikely := _unlikely(findings, adaptation, answers)):
        return _ranked(_judged(adaptation, answers, unlikely))
    return findings


def _judged(
    adaptation: Adaptation, answers: Answers, never: Collection[int] = ()
) -> Iterator[Finding]:
    pile, copies = adaptation.pile, collections.defaultdict(list)
    for row, columns in pile.readable(answers).items():
        if columns or not adaptation.start.competing:  # These cannot say that none fits.
            copies[int(pile.first_copy[row])].append(row)
    for fold, judge in out_of_fold(
        adaptation, [r for r in adaptation.answers if r in copies], never
    ):
        if judge.competing:  # Adapting discounts how common a label is, but here that is evidence.
            lift = judge.settings.temperature * head_start(judge.lessons.answers, judge.labels)
            judge = copy.replace(judge, head=copy.replace(judge.head, bias=judge.head.bias + lift))
        for rows, decision in judge.decisions(pile, np.concatenate([copies[r] for r in fold])):
            given = answer_matrix([answers[row] for row in rows.tolist()], judge.labels).toarray()
            scores = decision.scores
            if judge.competing:
                chosen = np.arange(judge.labels) == decision.best[:, None]
                doubts = 1 - (scores * given).sum(axis=1, dtype=float)
            else:
                chosen, doubts = decision.passes, np.abs(scores - given).max(axis=1)
            for place in np.flatnonzero((chosen != given).any(axis=1)):
                best = sorted(np.flatnonzero(chosen[place]).tolist(), key=scores[place].item)
                top = float(scores[place].max())
                yield Finding(int(rows[place]), float(doubts[place]), (*best[::-1],), top)


def _ranked(findings: Iterator[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: (-finding.doubt, finding.row))


def _unlikely(findings: list[Finding], adaptation: Adaptation, answers: Answers) -> set[int]:
    """Positions of `pile.distinct`. A label keeps half its answers, or a rare one would vanish."""
    spare = {own: n // 2 for own, n in collections.Counter(adaptation.answers.values()).items()}
    unlikely: set[int] = set()
    for row, doubt, _, best_score in findings:
        first, own = int(adaptation.pile.first_copy[row]), answers[row]
        is_taught = adaptation.answers[first] == own and first not in unlikely
        if is_taught and spare[own] and 1 - doubt < UNLIKELY * best_score:
            unlikely.add(first)
            spare[own] -= 1
    return unlikely

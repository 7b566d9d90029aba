"""Finds given answers that are probably wrong."""

import collections
from typing import NamedTuple

import numpy as np

from natcat_tf.learning.adaptation import Adaptation
from natcat_tf.learning.learner import Learner
from natcat_tf.learning.pile import Answers, Pile, answer_matrix
from natcat_tf.learning.validation import out_of_fold


class Finding(NamedTuple):
    row: int
    doubt: float  # From 0 to 1.
    columns: tuple[int, ...]  # Of the labels that it would give, best first.


def audit(learner: Learner, pile: Pile, answers: Answers) -> list[Finding]:
    """The answers that differ from what the other answers teach, the most doubtful first.

    Where labels compete, the doubt is the lead of the best label over the given one. Otherwise it
    is how far the most contradicted label's score is from its answer.
    """
    adaptation, copies = Adaptation(learner, pile, answers), collections.defaultdict(list)
    for row, columns in pile.readable(answers).items():
        if columns or not learner.competing:  # Competing labels cannot say that none fits.
            copies[int(pile.first_copy[row])].append(row)
    findings = []
    for fold, judge in out_of_fold(adaptation, [r for r in adaptation.answers if r in copies]):
        for rows, decision in judge.decisions(pile, np.concatenate([copies[r] for r in fold])):
            given = answer_matrix([answers[row] for row in rows.tolist()], judge.labels).toarray()
            scores = decision.scores
            if judge.competing:
                chosen = np.arange(judge.labels) == decision.best[:, None]
                doubts = scores.max(axis=1) - (scores * given).sum(axis=1)
            else:
                chosen, doubts = decision.passes, np.abs(scores - given).max(axis=1)
            for place in np.flatnonzero((chosen != given).any(axis=1)):
                best = sorted(np.flatnonzero(chosen[place]).tolist(), key=scores[place].item)
                findings.append(Finding(int(rows[place]), float(doubts[place]), (*best[::-1],)))
    return sorted(findings, key=lambda finding: (-finding.doubt, finding.row))

"""The many ways in which a user might ask one task's question."""

import random
import re
from typing import NamedTuple

from natcat_tf.training.tasks import Task
from natcat_tf.training.word_lists import CATCH_ALLS

WORDING_ODDS = (0.45, 0.25, 0.15, 0.15)  # Names, other names, descriptions, and a mixture.
JOINED_SHARE, NEGATED_SHARE, CATCH_ALL_SHARE = 0.1, 0.06, 0.12
JOINTS = (" or ", " and ", " & ", ", ", " ")
NEGATIONS = ("not ", "not ", "not ", "non ", "no ")
OTHERS = (*CATCH_ALLS[:11], *["other"] * 8)
# Such a label means something only beside the rest of its task.
RELATIVE = re.compile(
    r"(not?|non|none|neither|others?|nothing|doesn't|does not|isn't|without|neutral|normal|ordinary"
    r"|something|un\w+|misc\w*|off|out|general)\b"
)


class Option(NamedTuple):
    """It fits a text that has any of the task's `labels` or, if `negated`, none of them."""

    words: str
    labels: frozenset[int]
    negated: bool = False

    def fits(self, own: frozenset[int]) -> bool:
        return self.labels.isdisjoint(own) == self.negated


def draw_style(rng: random.Random) -> int:
    return rng.choices(range(len(WORDING_ODDS)), WORDING_ODDS)[0]


def draw_question(task: Task, style: int, rng: random.Random) -> list[Option]:
    """The task's labels in one wording, at times joined, negated or with some left to "other"."""
    options = [
        Option(words[min(style if style < 3 else rng.randrange(3), len(words) - 1)], frozenset([i]))
        for i, words in enumerate(task.labels)
    ]
    if len(task.texts) == 1:  # A premise's hypotheses are sentences, not alternatives.
        return options
    plain = [
        place for place, words in enumerate(task.labels) if not any(map(RELATIVE.match, words))
    ]
    if plain and rng.random() < NEGATED_SHARE:
        place = rng.choice(plain)
        name, only = rng.choice(task.labels[place][:2]), frozenset([place])
        return [Option(name, only), Option(rng.choice(NEGATIONS) + name, only, negated=True)]
    rng.shuffle(options)
    if len(options) > 3 and rng.random() < JOINED_SHARE:
        first, second, *options = options
        words = first.words + rng.choice(JOINTS) + second.words
        options.append(Option(words, first.labels | second.labels))
    if len(plain) == len(task.labels) and len(options) > 2 and rng.random() < CATCH_ALL_SHARE:
        options = options[max(1, len(options) // 4) :]
        shown = frozenset().union(*(option.labels for option in options))
        options.append(Option(rng.choice(OTHERS), shown, negated=True))
    return options

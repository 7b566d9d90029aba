"""Labels that people use and NatCat's categories lack. The lists are model-written."""

import functools
from pathlib import Path


def _read(name: str) -> tuple[str, ...]:
    return tuple((Path(__file__).parent / "words" / name).read_text(encoding="utf-8").splitlines())


TONES = _read("tones.txt")  # Judgements, feelings and purposes.
CATCH_ALLS = _read("catch_alls.txt")  # Ways to say that no other topic fits.
NO_TONE = _read("no_tone.txt")  # The same among tones.
REMARKS = _read("remarks.txt")  # What people say of things, with gaps.
THINGS = _read("things.txt")
# Each line is "a topic's names: what falls under it".
_TOPICS = [[side.split(", ") for side in line.split(": ")] for line in _read("topics.txt")]
TOPIC_NAMES = frozenset(name for sides in _TOPICS for names in sides for name in names)


@functools.cache
def topics(name: str) -> tuple[str, ...]:
    """Everything that `name` falls under: "nba" gives "basketball", "sports" and "sport"."""
    found = [name]
    for narrower in found:
        found += [
            n for names, under in _TOPICS if narrower in under for n in names if n not in found
        ]
    return tuple(found[1:])

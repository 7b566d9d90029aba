"""The texts and labels that every system is timed on."""

import msgspec

from benchmarks.places import WORK

FILE = WORK / "workload.json"
TOKEN_LIMIT = 96
LONG_TOKEN_LIMIT = 250  # The most that our models read in one piece, as the peers do.
TYPICAL = 5


class Cell(msgspec.Struct, frozen=True):
    """A kind of text and a number of labels."""

    texts: str
    labels: int

    @property
    def name(self) -> str:
        return f"{self.texts}, {self.labels:,} labels"


BASE = Cell("paragraphs", 14)
FEWEST_LABELS, MOST_LABELS = Cell("paragraphs", 2), Cell("paragraphs", 5000)
VARIED = (
    Cell("titles", 14),
    Cell("posts", 14),
    FEWEST_LABELS,
    Cell("paragraphs", 150),
    MOST_LABELS,
)


class Texts(msgspec.Struct):
    """The first `TYPICAL` are of the mean length, as a slow system reads no more than those."""

    strings: list[str]
    tokens: list[int]  # Of each, in BERT's vocabulary.

    @property
    def mean_tokens(self) -> float:
        return sum(self.tokens) / len(self.tokens)

    def worth(self, count: int) -> float:
        """How many texts of the mean length the first `count` amount to."""
        return sum(self.tokens[:count]) / self.mean_tokens


class Workload(msgspec.Struct):
    texts: dict[str, Texts]
    labels: dict[int, list[str]]
    calibration: list[str]  # For static int8, from outside CatEval.


def read_workload() -> Workload:
    return msgspec.json.decode(FILE.read_bytes(), type=Workload)

"""How much smaller than the paper's an experiment is made."""

from collections.abc import Collection
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import field

from natcat_tf import evaluation
from natcat_tf.system.records import Record
from natcat_tf.training.recipe import Count, Recipe

SMALL = Path(__file__).with_name("small.toml")
WIKI, STACK_EXCHANGE = "natcat_dumps/wiki_stubs", "natcat_dumps/stackexchange"
FROM_DUMPS = {
    "natcat/wiki": [WIKI],
    "natcat/stackexchange": [STACK_EXCHANGE],
    "natcat/all": [WIKI, STACK_EXCHANGE, "natcat/reddit"],
}

type Table = dict[str, Any]


class Scale(Record, frozen=True):
    """The defaults are the paper's."""

    seeds: Annotated[tuple[int, ...], msgspec.Meta(min_length=1)] = (1, 11, 21, 31, 41)
    sample: Count | None = None  # Test texts a task.
    words: Count | None = None  # Where test texts are cut.
    share: Annotated[float, msgspec.Meta(gt=0)] = 1.0  # Of a source's `texts`, where it has them.
    dumps: bool = False  # Whether Wikipedia and Stack Exchange come from `natcat_dumps`.
    data: Table = field(default_factory=dict)  # Keys that replace those of each source,
    training: Table = field(default_factory=dict)  # of `[training]`,
    recipe: Table = field(default_factory=dict)  # and of the recipe itself.

    def tasks(self, names: Collection[str] | None) -> evaluation.Suite:
        size: Table = {"sample": self.sample} if self.sample else {"full": True}
        return evaluation.cateval_tasks(names, words=self.words, **size)

    def shrink(self, recipe: Recipe) -> Recipe:
        sources = []
        for data in msgspec.to_builtins(recipe.data):
            datasets = (self.dumps and FROM_DUMPS.get(data["dataset"])) or [data["dataset"]]
            texts = data["texts"] and max(1, round(data["texts"] * self.share / len(datasets)))
            sources += [data | {"dataset": name, "texts": texts} | self.data for name in datasets]
        return vary(recipe, training=self.training, **self.recipe, sources=sources)


def vary(
    recipe: Recipe,
    *,
    data: Table | None = None,
    training: Table | None = None,
    sources: list[Table] | None = None,
    **keys: Any,
) -> Recipe:
    """The recipe with some keys replaced, checked as a file's would be."""
    fields = msgspec.to_builtins(recipe)
    fields["data"] = [source | (data or {}) for source in sources or fields["data"]]
    fields["training"] |= training or {}
    try:
        return msgspec.convert(fields | keys, Recipe)
    except msgspec.ValidationError as error:
        raise ValueError(f"Expected a scale that leaves {recipe.name} valid: {error}") from error


def read_scale(name: str, experiment: str) -> Scale:
    """`name` is "paper", "small", or a file with a table for each experiment that it changes."""
    if name == "paper":
        return Scale()
    path = SMALL if name == "small" else Path(name)
    if not path.is_file():
        raise FileNotFoundError(f"Expected the scale small or paper, or a file. Received: {name}")
    try:
        scales = msgspec.toml.decode(path.read_text(encoding="utf-8-sig"), type=dict[str, Scale])
    except (msgspec.DecodeError, UnicodeError) as error:
        raise ValueError(f"{path} is not a valid scale: {error}") from error
    if experiment not in scales:
        raise ValueError(f"Expected a table [{experiment}] in {path}. Received: {list(scales)}")
    return scales[experiment]

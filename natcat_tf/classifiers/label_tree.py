"""Labels that are given within groups, as a nested mapping."""

import collections
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from natcat_tf.models.hierarchy import Ancestors

MAX_DEPTH = 20

type Path = tuple[Any, ...]


class LabelTree(dict[str, str]):
    """Each label's name and the words to score, with the groups that it is in."""

    def __init__(self, labels: Mapping[str, str], ancestors: Ancestors) -> None:
        super().__init__(labels)
        self.ancestors = dict(ancestors)


def ancestors_of(labels: object) -> dict[str, tuple[str, ...]]:
    return labels.ancestors if isinstance(labels, LabelTree) else {}


def is_nested(labels: object) -> bool:
    return isinstance(labels, Mapping) and any(map(_is_group, labels.values()))


def walk(labels: Any, above: Path = ()) -> Iterator[tuple[Path, Any]]:
    """The way down to each label, and its words. A group with nothing in it is a label."""
    if len(above) > MAX_DEPTH:
        raise ValueError(f"Expected labels at most {MAX_DEPTH} levels deep. Received: {above}")
    pairs = labels.items() if isinstance(labels, Mapping) else ((name, name) for name in labels)
    for name, value in pairs:
        if not _is_group(value) or not isinstance(name, str):
            yield (*above, name), value
        elif first := next(below := walk(value, (*above, name)), None):
            yield first
            yield from below
        else:
            yield (*above, name), name


def label_tree(leaves: list[tuple[Path, str]]) -> LabelTree:
    """A name that recurs gains its group's: "other (billing)", read as "billing other"."""
    nodes = dict.fromkeys(path[: end + 1] for path, _ in leaves for end in range(len(path)))
    uses, names = collections.Counter(node[-1] for node in nodes), dict[Path, str]()
    for node in nodes:
        recurs = uses[node[-1]] > 1 and len(node) > 1
        names[node] = f"{node[-1]} ({names[node[:-1]]})" if recurs else node[-1]
    tree = LabelTree({}, {})
    for path, words in leaves:
        if (name := names[path]) in tree:
            raise ValueError(f"Expected each label once. Received a repeated label: {name!r}")
        if name != path[-1] == words:
            words = " ".join(dict.fromkeys(path[-2:]))
        tree[name] = words
        if len(path) > 1:
            tree.ancestors[name] = tuple(names[path[:end]] for end in range(1, len(path)))
    check_groups(tree, tree.ancestors)
    return tree


def merged_ancestors(labels: Iterable[str], own: Ancestors, given: Ancestors) -> dict:
    """For a classifier that gains labels. None of its own may move to another group."""
    if moved := [name for name in given if own.get(name, given[name]) != given[name]]:
        raise ValueError(
            f"Expected the label {moved[0]!r} to stay in {own[moved[0]]}; give a new label another "
            f"name. Received it in {given[moved[0]]}."
        )
    check_groups(labels, ancestors := {**own, **given})
    return ancestors


def check_groups(labels: Iterable[str], ancestors: Ancestors) -> None:
    places: dict[str, tuple[str, ...]] = {}
    for above in ancestors.values():
        for depth, group in enumerate(above):
            if places.setdefault(group, above[:depth]) != above[:depth]:
                raise ValueError(
                    f"Expected the group {group!r} in one place. Received it in {places[group]} "
                    f"and in {above[:depth]}."
                )
    if group := next((name for name in labels if name in places), ""):
        within = [name for name, above in ancestors.items() if group in above]
        raise ValueError(
            f"Expected a label within the group, such as {within[0]!r}. "
            f"Received the group itself: {group!r}"
        )


def _is_group(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes)

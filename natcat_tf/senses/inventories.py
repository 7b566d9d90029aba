"""Inventories: which domains each WordNet sense belongs to."""

import collections
import csv
import dataclasses
import io
import os
from collections.abc import Callable
from pathlib import Path

from tqdm import tqdm

from natcat_tf import tables
from natcat_tf.senses.csi import read_csi
from natcat_tf.senses.wordnet import Synset, find_synset
from natcat_tf.tables import columns

BUILT_IN = ("csi", "lexnames")
COLUMNS = ("sense", "domain")


@dataclasses.dataclass(frozen=True)
class Inventory:
    name: str
    domains_of: Callable[[Synset], tuple[str, ...]]
    non_commercial: bool = False


def load_inventory(source: str | os.PathLike[str] = "csi") -> Inventory:
    """CSI, WordNet's lexicographer classes ("lexnames"), or a table of senses and domains."""
    if source == "csi":
        csi = read_csi()
        return Inventory(
            "csi", lambda s: csi.get(f"wn:{s.offset():08d}{s.pos()}", ()), non_commercial=True
        )
    if source == "lexnames":
        return Inventory("lexnames", lambda synset: (synset.lexname(),))
    mapping = _read_mapping(source)
    return Inventory(str(source), lambda synset: mapping.get(synset.name(), ()))


def plain_copy(source: str | os.PathLike[str]) -> bytes:
    """A user's table as CSV, with its senses and domains and nothing else, for a model to keep."""
    rows = [(name, each) for name, domains in _read_mapping(source).items() for each in domains]
    copy = io.StringIO()
    csv.writer(copy).writerows([COLUMNS, *sorted(rows)])
    return copy.getvalue().encode()


def _read_mapping(source: str | os.PathLike[str]) -> dict[str, tuple[str, ...]]:
    path = Path(source).expanduser()
    if not path.exists():
        raise FileNotFoundError(
            f"Expected an inventory: csi, lexnames or a file that exists. Received: {source}"
        )
    mapping = collections.defaultdict(set)
    with tables.open_table(path, {name: name for name in COLUMNS}) as table:
        found = [columns.matches(table.columns, name, name) for name in COLUMNS]
        if any(len(indices) != 1 for indices in found):
            raise ValueError(
                f"Expected a column 'sense' and a column 'domain' in {path}. "
                f"Received columns: {table.columns!r:.200}"
            )
        for row in tqdm(table.rows(), path.name, table.count, leave=False, delay=3):
            sense, domain = ((row.text(index) or "").strip() for (index,) in found)
            if not (sense or domain):
                continue
            if not (domain and (synset := find_synset(sense.lower()))):
                raise ValueError(
                    f"Expected each row of {path} to have a WordNet 3.0 sense, such as court.n.04 "
                    f"or 03120491-n, and a domain. Received: {sense!r:.60}, {domain!r:.60}"
                )
            mapping[synset.name()].add(domain)
    if not mapping:
        raise ValueError(f"Expected senses and domains in {path}. Received none.")
    # Sorted, so that the order of the rows settles no tie.
    return {name: tuple(sorted(domains)) for name, domains in mapping.items()}

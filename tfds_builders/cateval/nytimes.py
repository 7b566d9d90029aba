"""NYTimes, from a licensed copy of the New York Times Annotated Corpus (LDC2008T19)."""

import functools
import hashlib
from collections.abc import Container, Iterable, Iterator
from xml.etree import ElementTree

import tqdm
from etils import epath

from tfds_builders.cateval.label_names import LABEL_NAMES
from tfds_builders.cateval.task import Row, Task
from tfds_builders.copies import state_of
from tfds_builders.file_builder import SplitFiles
from tfds_builders.text_files import open_members, parse_xml

TRAIN_SIZE, HELD_OUT_SIZE = 1_000_000, 10_000
_SEED = "cateval/nytimes"
# The corpus's spelling of the three categories that the authors reworded.
_SPELLINGS = {"usa": "u.s.", "mid atlantic": "mid-atlantic", "international": "world"}
_CLASSES = {_SPELLINGS.get(name, name): index for index, name in enumerate(LABEL_NAMES["nytimes"])}


class NytimesTask(Task):
    def official_files(self) -> SplitFiles:
        # The authors' shuffle had no seed, so no copy is official. This month stands for them all.
        return {split: ["data/1987/01.tgz"] for split in ("test", "train", "dev")}

    def local_files(self, folder: epath.Path) -> SplitFiles:
        months = sorted(str(path.relative_to(folder)) for path in folder.glob("data/*/*.tgz"))
        return {split: months or names for split, names in self.official_files().items()}

    def read(self, split: str, paths: list[epath.Path]) -> Iterator[Row]:
        chosen = _draw_splits(tuple(paths), state_of(paths))[split]
        return (row for _, row in _articles(paths, chosen))


@functools.lru_cache(maxsize=1)
def _draw_splits(paths: tuple[epath.Path, ...], state: str) -> dict[str, set[str]]:
    """The articles of each split. `state` only ends the caching when a file changes."""
    months = tqdm.tqdm(paths, desc="Drawing splits", unit=" months", leave=False)
    articles = sorted(
        {article for article, _ in _articles(months)},
        key=lambda article: hashlib.sha256(f"{_SEED}/{article}".encode()).digest(),
    )
    # A part of the corpus is split in the proportions of the whole.
    share = len(articles) * HELD_OUT_SIZE // (TRAIN_SIZE + 2 * HELD_OUT_SIZE)
    size = min(HELD_OUT_SIZE, max(1, share))
    return {
        "test": set(articles[:size]),
        "dev": set(articles[size : 2 * size]),
        "train": set(articles[2 * size : 2 * size + TRAIN_SIZE]),
    }


def _articles(
    paths: Iterable[epath.Path], chosen: Container[str] | None = None
) -> Iterator[tuple[str, Row]]:
    """The articles that have a text and a class, by file name, which is unique in the corpus."""
    for path in paths:
        with open_members(path) as members:
            for name, file in members:
                article = name.rpartition("/")[2]
                if article.endswith(".xml") and (chosen is None or article in chosen):
                    text, labels = _read_nitf(parse_xml(file, f"{path}/{name}"))
                    if text and labels:
                        yield article, (text, labels)


def _read_nitf(root: ElementTree.Element) -> Row:
    categories = {
        (classifier.text or "").rpartition("/")[2].strip().lower().replace(",", "")
        for classifier in root.iterfind(".//classifier[@type='taxonomic_classifier']")
    }
    body = root.findall(".//block[@class='full_text']/p")
    parts = [*root.iterfind(".//hedline/hl1"), *body] if body else []
    text = "\n".join("".join(part.itertext()).strip() for part in parts).strip()
    return text, sorted(_CLASSES[name] for name in categories if name in _CLASSES)

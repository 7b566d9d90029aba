"""Finding each source's dump files in a folder."""

import re
from collections.abc import Sequence

from etils import epath

WIKI_URL = "https://dumps.wikimedia.org/enwiki/latest/"
WIKI_TABLES = ("categorylinks", "page", "page_props", "linktarget")
LATEST_WIKI = [
    "dumps/enwiki-latest-pages-articles.xml.bz2",
    *(f"dumps/enwiki-latest-{table}.sql.gz" for table in WIKI_TABLES),
]
ORIGINS = {
    "wiki": WIKI_URL,
    "stackexchange": "the data dump page of your Stack Exchange account",
    "reddit": "a copy of Pushshift's monthly submission files",
}
# What to ask for where a folder has nothing.
EXAMPLES = {
    "wiki": LATEST_WIKI[0],
    "stackexchange": "dumps/math.stackexchange.com.7z",
    "reddit": "dumps/RS_2019-01.zst",
}

_PACKED = r"(\.(gz|bz2|xz|zst))?"
# As in enwiki-20261001-pages-articles1.xml-p1p41242.bz2, or enwiki-2026-10-01-p10p1400054.xml.bz2.
_WIKI_XML = (
    r"(.+)-(pages-(articles|meta-current)[\w-]*|(?<=\d{4}-\d\d-\d\d-)p\d+p\d+)"
    rf"\.xml(-p\d+p\d+[\w-]*)?{_PACKED}"
)
_WIKI_TABLE = rf"(.+)-({'|'.join(WIKI_TABLES)})\.sql{_PACKED}"
_NAMES = {
    "wiki": f"{_WIKI_XML}|{_WIKI_TABLE}",
    "stackexchange": rf".+\.(com|net)(-Posts)?\.7z|stackexchange.*\.tar{_PACKED}",
    "reddit": rf"(RS_(v2_)?[\d-]+|.+_submissions)(\.(ndjson|jsonl?))?{_PACKED}",
}


def find(folder: epath.Path, source: str) -> list[str]:
    """The dumps in `folder`/dumps, or else in `folder`, and in the source's own subfolder there."""
    root = folder / "dumps" if (folder / "dumps").is_dir() else folder
    places = [root, root / ("wikipedia" if source == "wiki" else source)]
    found = []
    for path in (path for place in places if place.is_dir() for path in place.iterdir()):
        if source == "stackexchange" and path.is_dir() and (path / "Posts.xml").exists():
            found.append(path / "Posts.xml")
        elif re.fullmatch(_NAMES[source], path.name) and not path.name.startswith("."):
            found.append(path)
    return sorted(str(path.relative_to(folder)) for path in found)


def sort_wiki_files(names: Sequence[str]) -> tuple[list[str], dict[str, str]]:
    """A dump's XML files, and the file of each table if it has any.

    What the dump should have and lacks is named too, so that it can be asked for.
    """
    pages, tables, dumps = [], {}, {}
    for name in names:
        path = epath.Path(name)
        if match := re.fullmatch(_WIKI_TABLE, path.name):
            tables[match[2]] = name
        elif match := re.fullmatch(_WIKI_XML, path.name):
            pages.append(name)
        if match:
            dump = re.sub(r"(\d{4})-(\d\d)-(\d\d)$", r"\1\2\3", match[1])  # As its tables have it.
            dumps[dump] = path.parent / dump
    if len(dumps) != 1:
        # Page ids mean different things in different wikis, so a mixture would join wrongly.
        raise ValueError(f"Expected the files of one Wikipedia dump. Received: {', '.join(dumps)}")
    (stem,) = dumps.values()
    if tables:
        tables = {table: f"{stem}-{table}.sql.gz" for table in WIKI_TABLES} | tables
    return pages or [f"{stem}-pages-articles.xml.bz2"], tables

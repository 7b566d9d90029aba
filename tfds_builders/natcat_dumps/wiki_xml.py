"""Pages of a MediaWiki XML export."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tfds_builders.natcat_dumps import streams
from tfds_builders.sources import MalformedFileError

ARTICLE_NAMESPACE = 0
CATEGORY_NAMESPACE = 14
_REDIRECT = re.compile(r"\s*#REDIRECT", re.IGNORECASE)


class Page(NamedTuple):
    id: int
    namespace: int
    title: str
    wikitext: str


def read_pages(path: str) -> Iterator[Page]:
    """The last revision of every page that is not a redirect."""
    with streams.open_dump(path) as stream:
        for page in streams.xml_records(stream, path, "page"):
            wikitext = page.findtext("{*}revision[last()]/{*}text") or ""
            if page.find("{*}redirect") is not None or _REDIRECT.match(wikitext):
                continue
            page_id, namespace, title = (page.findtext(f"{{*}}{t}") for t in ("id", "ns", "title"))
            if not (title and re.fullmatch(r"\d+ -?\d+", f"{page_id} {namespace}")):
                problem = (
                    f"expected a page's id, ns and title. Received: {(page_id, namespace, title)}"
                )
                raise MalformedFileError(path, problem, page.sourceline)
            yield Page(int(page_id), int(namespace), title, wikitext)

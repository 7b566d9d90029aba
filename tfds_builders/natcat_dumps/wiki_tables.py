"""The category graph, as Wikipedia's SQL tables record it."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import apache_beam as beam

from tfds_builders.natcat_dumps import sql
from tfds_builders.natcat_dumps.category_names import canonical
from tfds_builders.natcat_dumps.documents import for_each_file
from tfds_builders.natcat_dumps.wiki_xml import CATEGORY_NAMESPACE


class Graph(NamedTuple):
    links: beam.PCollection  # (page id, its categories)
    parents: beam.PCollection  # (category, one parent)
    hidden: beam.PCollection  # category


def needs_link_targets(categorylinks: str) -> bool:
    """Since MediaWiki 1.45 a link names its category through the linktarget table."""
    return "cl_to" not in sql.column_names(categorylinks)


def read_graph(root: beam.Pipeline, tables: Mapping[str, str]) -> Graph:
    def read(table: str, rows: Any, *arguments: Any) -> beam.PCollection:
        return root | table >> for_each_file([tables[table]], rows, *arguments)

    if needs_link_targets(tables["categorylinks"]):
        targets = read("linktarget", _category_titles, ("lt_id", "lt_namespace", "lt_title"))
        links = (
            (read("categorylinks", _links, "cl_target_id") | beam.KvSwap(), targets)
            | "ByTarget" >> beam.CoGroupByKey()
            | beam.FlatMapTuple(lambda _, groups: ((i, t) for t in groups[1] for i in groups[0]))
        )
    else:
        links = read("categorylinks", _links, "cl_to")
    titles = read("page", _category_titles, ("page_id", "page_namespace", "page_title"))
    parts = (
        (links, titles, read("page_props", _flags))
        | "ByPage" >> beam.CoGroupByKey()
        | beam.FlatMapTuple(_place_in_graph).with_outputs(*Graph._fields)
    )
    return Graph(parts.links, parts.parents, parts.hidden)


def _links(path: str, target: str) -> Iterator[tuple[str, str]]:
    for page_id, category, kind in sql.read_rows(path, ("cl_from", target, "cl_type")):
        if kind != "file":
            yield page_id, category


def _category_titles(path: str, columns: tuple[str, str, str]) -> Iterator[tuple[str, str]]:
    for row_id, namespace, title in sql.read_rows(path, columns):
        if namespace == str(CATEGORY_NAMESPACE):
            yield row_id, title


def _flags(path: str) -> Iterator[tuple[str, ...]]:
    rows = sql.read_rows(path, ("pp_page", "pp_propname"))
    return (row for row in rows if row[1] in ("hiddencat", "disambiguation"))


def _place_in_graph(page_id: str, groups: Iterable[Iterable[str]]) -> Iterator[Any]:
    linked, titles, flags = map(list, groups)
    categories = sorted(map(canonical, linked))
    output = beam.pvalue.TaggedOutput
    for name in map(canonical, titles):  # only a category's page has a title here
        yield from (output("parents", (name, parent)) for parent in categories)
        if flags:
            yield output("hidden", name)
    if not titles and not flags:
        yield output("links", (int(page_id), categories))

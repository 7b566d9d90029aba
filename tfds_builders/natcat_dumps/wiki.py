"""Wikipedia: an article is a document, filed under its categories and their expansions."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import apache_beam as beam

from tfds_builders.natcat_dumps import category_names, wiki_tables, wiki_xml, wikitext
from tfds_builders.natcat_dumps.documents import Document, Progress, for_each_file

_WORD = re.compile(r"\w+(?:['’]\w+)?")


class _Expansion(NamedTuple):
    """What one of an article's own categories adds to it."""

    position: int
    name: str
    short_names: list[str]
    ancestors: list[tuple[int, str]]  # distance in edges, name


def documents(
    root: beam.Pipeline,
    paths: Sequence[str],
    tables: Mapping[str, str],
    stop_words: frozenset[str],
    min_words: int,
) -> beam.PCollection:
    """With no `tables`, the category graph is taken from the links in the wikitext."""
    spacy_model = category_names.SPACY_MODEL
    category_names.recogniser(spacy_model)  # if it is missing, say so before hours of parsing
    pages = (
        root
        | "Pages" >> for_each_file(paths, wiki_xml.read_pages)
        | beam.FlatMap(_parse, stop_words, min_words).with_outputs(
            "texts", "links", "parents", "hidden"
        )
    )
    if tables:
        links, parents, hidden = wiki_tables.read_graph(root, tables)
        # The tables also cover talk pages, redirects and stubs, whose categories nobody needs.
        links = (
            (links, pages.links)
            | "OfArticles" >> beam.CoGroupByKey()
            | beam.FlatMapTuple(_links_of_article)
        )
    else:
        links, parents, hidden = pages.links, pages.parents, pages.hidden
    is_hidden = beam.pvalue.AsDict(hidden | beam.Map(lambda name: (name, True)))
    members = links | beam.FlatMap(_visible_members, is_hidden)
    short_names = (
        members
        | beam.Keys()
        | beam.Distinct()
        | beam.ParDo(Progress("Splitting category names"))
        | beam.BatchElements(min_batch_size=256, max_batch_size=256)
        | beam.FlatMap(category_names.short_names, stop_words, spacy_model)
    )
    ancestors = _ancestors(parents | beam.Filter(_has_visible_parent, is_hidden))
    expansions = (
        (members, short_names, ancestors)
        | "ByCategory" >> beam.CoGroupByKey()
        | beam.FlatMapTuple(_expansions)
    )
    return (
        (pages.texts, expansions)
        | "ByArticle" >> beam.CoGroupByKey()
        | beam.FlatMapTuple(_document)
    )


def _parse(page: wiki_xml.Page, stop_words: frozenset[str], min_words: int) -> Iterator[Any]:
    if page.namespace not in (wiki_xml.ARTICLE_NAMESPACE, wiki_xml.CATEGORY_NAMESPACE):
        return
    output = beam.pvalue.TaggedOutput
    article = wikitext.parse(page.wikitext)
    categories = [category_names.canonical(name) for name in article.categories]
    if page.namespace == wiki_xml.CATEGORY_NAMESPACE:
        name = category_names.canonical(page.title.partition(":")[2])
        yield from (output("parents", (name, parent)) for parent in categories)
        if article.is_hidden:
            yield output("hidden", name)
    elif not article.is_disambiguation:
        words = _WORD.findall(article.text.lower())
        if sum(word not in stop_words for word in words) >= min_words:
            yield output("texts", (page.id, article.text))
            yield output("links", (page.id, categories))


def _links_of_article(page_id: int, groups: tuple[Any, Any]) -> Iterator[tuple[int, list[str]]]:
    in_tables, in_wikitext = groups
    if list(in_wikitext):
        yield from ((page_id, names) for names in in_tables)


def _is_visible(name: str, hidden: Mapping[str, bool]) -> bool:
    return bool(name) and name not in hidden and "disambiguation" not in name.lower()


def _visible_members(
    links: tuple[int, list[str]], hidden: Mapping[str, bool]
) -> Iterator[tuple[str, tuple[int, int]]]:
    page_id, names = links
    for position, name in enumerate(names):
        if _is_visible(name, hidden):
            yield name, (page_id, position)


def _has_visible_parent(edge: tuple[str, str], hidden: Mapping[str, bool]) -> bool:
    return _is_visible(edge[1], hidden)


def _ancestors(parents: beam.PCollection) -> beam.PCollection:
    """(category, (distance, ancestor)). One join and no walk, so a cycle cannot trap it."""

    def through(name: str, groups: tuple[Iterable[str], list[str]]) -> Iterator[Any]:
        children, own_parents = groups
        for child in children:
            yield child, (1, name)
            yield from ((child, (2, grandparent)) for grandparent in own_parents)

    children = parents | "Children" >> beam.KvSwap()
    return (children, parents) | "ByParent" >> beam.CoGroupByKey() | beam.FlatMapTuple(through)


def _expansions(name: str, groups: tuple[Any, Any, Any]) -> Iterator[tuple[int, _Expansion]]:
    members, short_names, ancestors = groups
    for page_id, position in members:
        yield page_id, _Expansion(position, name, next(iter(short_names)), list(ancestors))


def _document(page_id: int, groups: tuple[Any, Any]) -> Iterator[Document]:
    texts, expansions = set(groups[0]), sorted(groups[1])
    if len(texts) > 1:
        raise ValueError(f"Expected the files of one dump. Received two texts of page {page_id}.")
    names = [
        *(own.name for own in expansions),
        *(name for own in expansions for name in own.short_names),
        *(name for _, name in sorted(pair for own in expansions for pair in own.ancestors)),
    ]
    if names:
        yield Document(str(page_id), texts.pop(), list(dict.fromkeys(map(str.lower, names))))

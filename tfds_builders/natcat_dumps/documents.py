"""What the three pipelines have in common."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import apache_beam as beam
import tqdm

from tfds_builders.sources import EmptyDatasetError


class Document(NamedTuple):
    key: str
    text: str
    categories: list[str]


class Progress(beam.DoFn):
    """Counts what passes through, where the worker has a terminal."""

    def __init__(self, activity: str) -> None:
        self._activity = activity

    def start_bundle(self) -> None:
        self._bar = tqdm.tqdm(desc=self._activity, unit=" records", delay=1, disable=None)

    def process(self, element: Any) -> Iterator[Any]:
        self._bar.update()
        yield element

    def finish_bundle(self) -> None:
        self._bar.close()


def for_each_file(
    paths: Sequence[str], read: Callable[..., Iterable[Any]], *arguments: Any
) -> beam.PTransform:
    """Streams the files through `read`. A file is the unit of parallel work."""
    return beam.Create(paths) | beam.FlatMap(read, *arguments) | beam.ParDo(Progress("Reading"))


def distinct() -> beam.PTransform:
    """One document a key: dumps overlap, and people keep an archive beside its unpacked copy."""
    return (
        beam.MapTuple(lambda key, text, categories: (key, (text, categories)))
        | beam.GroupByKey()
        | beam.MapTuple(lambda key, copies: Document(key, *min(copies)))
    )


def examples(documents: beam.PCollection, source: str, paths: Sequence[str]) -> beam.PCollection:
    """Keyed examples in NatCat's schema."""

    def check_count(count: int) -> None:
        if not count:
            names = ", ".join(paths)
            raise EmptyDatasetError(f"Expected documents to pass the filters. None did in {names}")

    def example(document: Document) -> tuple[str, dict[str, Any]]:
        key, text, categories = document
        return key, {"text": text, "categories": categories, "negatives": [], "source": source}

    _ = documents | "CountDocuments" >> beam.combiners.Count.Globally() | beam.Map(check_count)
    return documents | beam.Map(example) | "Writing" >> beam.ParDo(Progress("Writing"))

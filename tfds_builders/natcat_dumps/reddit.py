"""Reddit: a post's title is a document, filed under its subreddit."""

import html
import json
from collections.abc import Iterator, Sequence
from typing import Any

import apache_beam as beam

from tfds_builders.natcat_dumps import streams
from tfds_builders.natcat_dumps.documents import Document, distinct, for_each_file
from tfds_builders.sources import MalformedFileError

_KARMA_TO_EXCEED = 3


def _is_submission(record: Any) -> bool:
    match record:
        case {"id": _, "title": str()}:
            return isinstance(record.get("score"), int | None)
    return False


def read_posts(path: str) -> Iterator[dict]:
    with streams.open_dump(path) as stream:
        for number, raw_line in streams.numbered_lines(stream, path):
            # Some monthly files are padded with zero bytes between records.
            if not (line := raw_line.strip(b"\0 \t\r\n")):
                continue
            try:
                post = json.loads(line)
            except ValueError as error:
                raise streams.damaged(path, error, number) from error
            if not _is_submission(post):
                problem = f"expected a submission's id, title and score. Received: {line[:60]!r}"
                raise MalformedFileError(path, problem, number)
            yield post


def read_documents(path: str) -> Iterator[Document]:
    for post in read_posts(path):
        # Adverts have no subreddit. OpenWebText, which the paper used, leaves out adult posts.
        if not post.get("subreddit") or post.get("over_18"):
            continue
        if (post.get("score") or 0) > _KARMA_TO_EXCEED:
            # Half of an emoji is valid JSON, but not valid UTF-8.
            title = html.unescape(post["title"]).encode(errors="ignore").decode()
            if words := title.split():
                yield Document(str(post["id"]), " ".join(words), [post["subreddit"]])


def documents(root: beam.Pipeline, paths: Sequence[str], subreddits: int) -> beam.PCollection:
    posts = root | "Posts" >> for_each_file(paths, read_documents) | distinct()
    most_frequent = (
        posts
        | beam.Map(lambda post: post.categories[0])
        | beam.combiners.Count.PerElement()
        | beam.combiners.Top.Smallest(subreddits, key=lambda count: (-count[1], count[0]))
        | beam.FlatMap()
    )
    return posts | beam.Filter(
        lambda post, kept: post.categories[0] in kept, beam.pvalue.AsDict(most_frequent)
    )

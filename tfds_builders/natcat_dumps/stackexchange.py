"""Stack Exchange: a question's title and its body are each a document, filed under the site."""

import re
import tarfile
import tempfile
from collections.abc import Iterator, Sequence
from typing import IO

import apache_beam as beam
import lxml.html
import py7zr
from etils import epath

from tfds_builders.natcat_dumps import streams
from tfds_builders.natcat_dumps.documents import Document, distinct, for_each_file
from tfds_builders.sources import MalformedFileError

_POSTS = "Posts.xml"
_QUESTION = "1"
# Planted in every site's file since June 2025; nobody wrote them.
_FABRICATED_IDS = frozenset({"1000000001", "1000000010"})


def site_name(host: str) -> str:
    """`math` for math.stackexchange.com and for its meta site."""
    parts = host.lower().split(".")[:-1]
    if parts == ["meta", "stackexchange"]:
        return "meta"
    return ".".join(part for part in parts if part not in ("meta", "stackexchange"))


def read_documents(path: str) -> Iterator[Document]:
    for host, name, stream in _posts_files(epath.Path(path)):
        site = site_name(host)
        if not site:
            expected = "a folder named after its site, such as math.stackexchange.com"
            raise MalformedFileError(name, f"expected it in {expected}. Received: {host!r}")
        for row in streams.xml_records(stream, name, "row"):
            if row.get("PostTypeId") != _QUESTION or row.get("Id") in _FABRICATED_IDS:
                continue
            texts = {"title": row.get("Title", ""), "body": _body_text(row.get("Body", ""))}
            for part, text in texts.items():
                if words := text.split():
                    yield Document(f"{host}/{row.get('Id')}/{part}", " ".join(words), [site])


def documents(root: beam.Pipeline, paths: Sequence[str]) -> beam.PCollection:
    return root | "Questions" >> for_each_file(paths, read_documents) | distinct()


def _posts_files(path: epath.Path) -> Iterator[tuple[str, str, IO[bytes]]]:
    """The host, a name for messages, and the content of every Posts.xml at `path`."""
    try:
        if path.suffix == ".7z":
            # py7zr cannot hand over a stream, so the file passes through the disk.
            with path.open("rb") as file, tempfile.TemporaryDirectory() as folder:
                with py7zr.SevenZipFile(file) as archive:
                    archive.extract(folder, targets=[_POSTS])
                with streams.open_dump(epath.Path(folder, _POSTS)) as stream:
                    yield re.sub("-Posts$", "", path.stem), f"{path}:{_POSTS}", stream
        elif path.name == _POSTS:
            with streams.open_dump(path) as stream:
                yield path.parent.name, str(path), stream
        else:
            with streams.open_dump(path) as file, tarfile.open(fileobj=file, mode="r|") as tar:
                for member in tar:
                    inner = epath.Path(member.name)
                    if inner.name == _POSTS and (posts := tar.extractfile(member)):
                        yield inner.parent.name, f"{path}:{inner}", posts
                while file.read(1 << 20):  # the codec's own check comes at the very end
                    pass
    except (*streams.DAMAGE, py7zr.exceptions.ArchiveError) as error:
        problem = f"expected a whole archive with {_POSTS} in it. Received: {error}"
        raise MalformedFileError(path, problem) from error


def _body_text(body: str) -> str:
    if not body:
        return ""
    root = lxml.html.fragment_fromstring(body, create_parent="div")
    for code_block in root.findall(".//pre"):
        code_block.clear(keep_tail=True)
    for block in root.iter("p", "br", "li", "pre", "td", "th", "h1", "h2", "h3", "blockquote"):
        block.tail = f" {block.tail or ''}"
    return root.text_content()

import bz2
import gzip
import json
from xml.sax.saxutils import escape, quoteattr

import pytest
import spacy

import tfds_builders
from tfds_builders.natcat_dumps import NatCatDumps, category_names

STOP_WORDS = ["a", "by", "from", "i", "in", "is", "of", "on", "the", "us"]


class Dumps:
    """Writes small dumps into a source folder, and builds from them."""

    LONG = "The river " + " ".join(f"word{number}" for number in range(99)) + "."

    def __init__(self, root):
        self.source, self.data_dir = root / "source", root / "tfds"
        self.write("../nltk_data/corpora/stopwords/english", "\n".join(STOP_WORDS))

    def write(self, name, content):
        path = (self.source / "dumps" / name).resolve()
        path.parent.mkdir(parents=True, exist_ok=True)
        data = content.encode() if isinstance(content, str) else content
        path.write_bytes({".bz2": bz2.compress, ".gz": gzip.compress}.get(path.suffix, bytes)(data))
        return path

    def pages(self, pages, dump="xxwiki-1"):
        """From (id, title, wikitext)."""
        body = "".join(
            f"<page><title>{title}</title><ns>{self._namespace(title)}</ns><id>{number}</id>\n"
            f"<revision><id>7</id><text>{escape(text)}</text></revision></page>\n"
            for number, title, text in pages
        )
        xml = f'<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/">\n{body}</mediawiki>\n'
        return self.write(f"{dump}-pages-articles.xml.bz2", xml)

    def table(self, name, columns, rows, dump="xxwiki-1"):
        definitions = "".join(f"  `{column}` blob,\n" for column in columns.split())
        values = ",".join(f"({','.join(map(repr, row))})" for row in rows)
        insert = f"INSERT INTO `{name}` VALUES {values};\n" if rows else ""
        return self.write(
            f"{dump}-{name}.sql.gz", f"CREATE TABLE `{name}` (\n{definitions});\n{insert}"
        )

    def posts(self, host, rows):
        """From (id, type, title, body)."""
        body = "".join(
            f'<row Id="{number}" PostTypeId="{kind}" Title={quoteattr(title)} '
            f"Body={quoteattr(html)} />\n"
            for number, kind, title, html in rows
        )
        xml = f'\ufeff<?xml version="1.0" encoding="utf-8"?>\n<posts>\n{body}</posts>'
        return self.write(f"{host}/Posts.xml", xml)

    def submissions(self, name, posts):
        return self.write(name, "".join(json.dumps({"score": 9, **post}) + "\n" for post in posts))

    def builder(self, config):
        return NatCatDumps(config=config, source=self.source, data_dir=self.data_dir)

    def build(self, config, **arguments):
        """Each text with its categories."""
        builder = self.builder(config)
        builder.download_and_prepare(**arguments)
        rows = list(tfds_builders.examples(builder, "train"))
        assert len({row["text"] for row in rows}) == len(rows)
        return {row["text"]: row["categories"] for row in rows}

    @staticmethod
    def _namespace(title):
        return {"Category": 14, "Talk": 1}.get(title.partition(":")[0], 0)


@pytest.fixture(scope="session")
def tiny_recogniser(tmp_path_factory):
    """A spaCy pipeline that knows three names, since en_core_web_sm may not be installed."""
    names = ["the National Register of Historic Places", "the United States", "Danube"]
    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "X", "pattern": name} for name in names])
    folder = tmp_path_factory.mktemp("recogniser")
    nlp.to_disk(folder)
    return str(folder)


@pytest.fixture
def dumps(tmp_path, tiny_recogniser, monkeypatch):
    monkeypatch.setattr(category_names, "SPACY_MODEL", tiny_recogniser)
    return Dumps(tmp_path)

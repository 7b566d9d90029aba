import functools
import http.server
import threading

import pytest
import tensorflow_datasets as tfds
from apache_beam.runners.portability.fn_api_runner import FnApiRunner

from tfds_builders.natcat_dumps import NatCatDumps, dump_files
from tfds_builders.sources import MalformedFileError, MissingFileError

# Page id, title, and the categories that it is in. Rivers and Water form a cycle.
GRAPH = [
    (1, "Inn", ["Danube basin", "Maintenance", "Rivers of Austria"]),
    (2, "Inn (word)", ["Rivers"]),
    (3, "Orphan", ["Maintenance", "Place name disambiguation pages"]),
    (4, "Talk:Inn", ["Rivers"]),
    (10, "Category:Rivers of Austria", ["Rivers", "Maintenance"]),
    (11, "Category:Rivers", ["Water", "Rivers"]),
    (12, "Category:Water", ["Three edges away", "Rivers"]),
    (13, "Category:Maintenance", ["Behind a hidden category"]),
]
FLAGS = {2: "disambiguation", 13: "hiddencat"}
EXPECTED = ["danube basin", "rivers of austria", "danube", "rivers", "austria", "water"]


def write_tables(dumps, schema, dump="xxwiki-1"):
    table = functools.partial(dumps.table, dump=dump)
    dumps.pages([(i, title, dumps.LONG + "[[Category:Ignored]]") for i, title, _ in GRAPH], dump)
    links = [
        (i, name.replace(" ", "_"), "subcat" if i >= 10 else "page")
        for i, _, names in [*GRAPH, (99, "Dangling", ["Rivers"])]
        for name in names
    ]
    if schema == "old":
        table("categorylinks", "cl_from cl_to cl_type", links)
    else:
        targets = {name: number for number, (_, name, _) in enumerate(links)}
        rows = [(i, "SORT", kind, targets[name]) for i, name, kind in links]
        table(
            "categorylinks", "cl_from cl_sortkey cl_type cl_target_id", [*rows, (1, "", "page", 77)]
        )
        rows = [(number, 14, name) for name, number in targets.items()]
        table("linktarget", "lt_id lt_namespace lt_title", [*rows, (77, 0, "Not_a_category")])
    rows = [(i, 14 * (i >= 10), title.split(":")[-1].replace(" ", "_")) for i, title, _ in GRAPH]
    table("page", "page_id page_namespace page_title", rows)
    table("page_props", "pp_page pp_propname", [*FLAGS.items(), (1, "wikibase_item")])


@pytest.mark.parametrize("schema", ["old", "new"])
def test_graph_from_tables(dumps, schema):
    write_tables(dumps, schema)
    assert dumps.build("wiki") == {dumps.LONG: EXPECTED}


def test_graph_from_xml_alone(dumps):
    marks = {2: "{{disambig}}", 13: "__HIDDENCAT__"}
    pages = [
        (i, title, dumps.LONG + marks.get(i, "") + "".join(f"[[Category:{n}]]" for n in names))
        for i, title, names in GRAPH
    ]
    dumps.pages([*pages, (5, "Eno", f"#REDIRECT [[Inn]]\n\n{dumps.LONG}[[Category:Rivers]]")])
    assert dumps.build("wiki") == {dumps.LONG: EXPECTED}


def test_stop_words_do_not_count_towards_the_length(dumps):
    short = dumps.LONG.replace("river", "of the")
    dumps.pages(
        [(1, "A", dumps.LONG + "[[Category:Long]]"), (2, "B", short + "[[category:short]]")]
    )
    assert dumps.build("wiki") == {dumps.LONG: ["long"]}
    assert dumps.build("wiki_stubs") == {dumps.LONG: ["long"], short: ["short"]}


@pytest.mark.parametrize("table", ["page", "page_props", "categorylinks", "linktarget"])
def test_missing_table_is_asked_for(dumps, table):
    write_tables(dumps, "new")
    (dumps.source / f"dumps/xxwiki-1-{table}.sql.gz").unlink()
    with pytest.raises(MissingFileError, match=rf"dumps\.wikimedia\.org.*xxwiki-1-{table}\.sql"):
        dumps.build("wiki")


def test_files_of_two_dumps_are_refused(dumps):
    write_tables(dumps, "old")
    dumps.pages([], dump="xxwiki-2")
    with pytest.raises(ValueError, match="xxwiki-1, xxwiki-2"):
        dumps.build("wiki")


def test_cut_off_xml_is_refused(dumps):
    path = dumps.pages([(1, "A", dumps.LONG + "[[Category:Long]]")])
    path.write_bytes(path.read_bytes()[:-5])
    with pytest.raises(MalformedFileError, match=r"pages-articles\.xml\.bz2, line \d"):
        dumps.build("wiki")


def test_the_newer_exports_names_go_with_the_tables_of_their_day(dumps):
    write_tables(dumps, "new", dump="xxwiki-20261001")
    (pages,) = dumps.source.glob("dumps/*.xml.bz2")
    pages.rename(pages.with_name("xxwiki-2026-10-01-p10p1400054.xml.bz2"))
    assert dumps.build("wiki") == {dumps.LONG: EXPECTED}


def test_latest_dump_is_downloaded_only_for_a_named_runner(dumps, monkeypatch):
    write_tables(dumps, "new", dump="enwiki-latest")
    monkeypatch.setattr("nltk.data.path", [str(dumps.source / "nltk_data")])
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    class Wikimedia(http.server.SimpleHTTPRequestHandler):
        def do_GET(self):
            is_named = self.headers["User-Agent"].startswith("natcat-tf")
            return super().do_GET() if is_named else self.send_error(403)

    files = functools.partial(Wikimedia, directory=dumps.source / "dumps")
    dumps.source = None
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), files) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setattr(dump_files, "WIKI_URL", f"http://127.0.0.1:{server.server_port}/")
        try:
            with pytest.raises(MissingFileError, match="enwiki-latest-pages-articles"):
                NatCatDumps(config="wiki", data_dir=dumps.data_dir).download_and_prepare()
            config = tfds.download.DownloadConfig(beam_runner=FnApiRunner())
            assert dumps.build("wiki", download_config=config) == {dumps.LONG: EXPECTED}
        finally:
            server.shutdown()

import pytest

import tfds_builders
from tfds_builders.natcat_dumps import (
    category_names,
    reddit,
    sql,
    stackexchange,
    wiki_xml,
    wikitext,
)
from tfds_builders.sources import MalformedFileError


@pytest.fixture
def samples(real_data):
    return real_data / "dumps/format-samples"


@pytest.mark.parametrize(
    ("name", "columns", "row"),
    [
        ("aawiki-20260101-categorylinks.sql.gz", ["cl_from", "cl_target_id"], ("1341", "208")),
        ("itwikibooks-20240301-linktarget.sql.gz", ["lt_title"], ("Allegra,_allegra",)),
        ("rmwiki-20240301-page.sql.gz", ["page_id", "page_title"], ("4108", "Zürich")),
        ("rmwiki-20240301-page_props.sql.gz", ["pp_page", "pp_value"], ("799", "Q72")),
    ],
)
def test_whole_tables_parse(samples, name, columns, row):
    assert row in list(sql.read_rows(str(samples / "wikipedia" / name), columns))


def test_cut_off_table_is_refused(samples):
    path = samples / "wikipedia/dewiki-20240901-linktarget-small.sql"
    with pytest.raises(MalformedFileError, match=rf"{path.name}, line \d+: .*cut off"):
        list(sql.read_rows(str(path), ["lt_title"]))


@pytest.mark.parametrize("pattern", ["aawiki-*.xml.bz2", "enwiki-latest-*", "enwiki-table-*"])
def test_real_pages_leave_no_markup(samples, pattern):
    (path,) = (samples / "wikipedia").glob(pattern)
    pages = list(wiki_xml.read_pages(str(path)))
    text = "\n".join(wikitext.parse(page.wikitext).text for page in pages[:20])
    assert text
    assert not [mark for mark in ("{{", "[[", "<ref", "'''", "==", "|-", "thumb|") if mark in text]


def test_every_question_of_a_site_and_its_meta_is_read(samples):
    for path in sorted(samples.glob("stackexchange/*/Posts.xml")):
        documents = list(stackexchange.read_documents(str(path)))
        assert len(documents) == 2 * path.read_bytes().count(b'PostTypeId="1"')
        assert {document.categories[0] for document in documents} == {"beer"}


def test_every_title_of_the_sample_is_read(real_data):
    path = real_data / "dumps/stackexchange-titles.tar.gz"
    sites = [document.categories[0] for document in stackexchange.read_documents(str(path))]
    assert (len(sites), len(set(sites))) == (239_759, 171)


@pytest.mark.slow
def test_every_article_of_the_sample_is_read(real_data):
    path = real_data / "dumps/enwiki-sample-pages-articles.xml.bz2"
    assert sum(1 for _ in wiki_xml.read_pages(str(path))) == 28_046


@pytest.mark.slow
def test_the_wikipedia_sample_builds(real_data, private_tfds):
    pytest.importorskip(category_names.SPACY_MODEL)
    info = tfds_builders.prepare("natcat_dumps/wiki", real_data).info
    assert info.splits["train"].num_examples == 21_744


def test_reddit_samples_parse(samples):
    counts = {
        path.name: len(list(reddit.read_posts(str(path)))) for path in samples.glob("reddit/*")
    }
    assert counts["test_submissions.ndjson"] == 31
    assert len(counts) == 3
    assert all(counts.values())

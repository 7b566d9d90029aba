import shutil
import tarfile

import py7zr
import pytest

from tfds_builders.natcat_dumps import stackexchange
from tfds_builders.sources import MalformedFileError

ROWS = [
    (1, 1, "Is 1 < 2?", "<p>I ask &amp; <b>wait</b>.</p><pre><code>x = 1</code></pre><p>Why?</p>"),
    (2, 2, "", "<p>An answer.</p>"),
    (1000000001, 1, "Fabricated", ""),
]
EXPECTED = {"Is 1 < 2?": ["math"], "I ask & wait. Why?": ["math"]}


def pack(dumps, kind):
    posts = dumps.posts("math.stackexchange.com", ROWS)
    if kind == "7z":
        path = dumps.source / "dumps/math.stackexchange.com.7z"
        with py7zr.SevenZipFile(path, "w") as archive:
            archive.writestr("<badges/>", "Badges.xml")
            archive.write(posts, "Posts.xml")
    else:
        path = dumps.source / "dumps/stackexchange.tar.gz"
        with tarfile.open(path, "w:gz") as archive:
            archive.add(posts.parent, posts.parent.name)
    shutil.rmtree(posts.parent)
    return path


@pytest.mark.parametrize(
    ("host", "site"),
    [
        ("beer.meta.stackexchange.com", "beer"),
        ("meta.askubuntu.com", "askubuntu"),
        ("es.meta.stackoverflow.com", "es.stackoverflow"),
        ("mathoverflow.net", "mathoverflow"),
        ("meta.stackexchange.com", "meta"),
    ],
)
def test_site_names(host, site):
    assert stackexchange.site_name(host) == site


def test_meta_is_merged_and_an_unpacked_copy_counts_once(dumps):
    pack(dumps, "7z")
    dumps.posts("math.stackexchange.com", ROWS)
    dumps.posts("math.meta.stackexchange.com", [(1, 1, "Tag policy", "")])
    assert dumps.build("stackexchange") == {**EXPECTED, "Tag policy": ["math"]}


@pytest.mark.parametrize("kind", ["7z", "tar"])
def test_archive_is_read_whole_or_refused(dumps, kind):
    path = pack(dumps, kind)
    assert {d.text: d.categories for d in stackexchange.read_documents(str(path))} == EXPECTED
    whole = path.read_bytes()
    for length in (0, 10, len(whole) // 2, len(whole) - 3):
        path.write_bytes(whole[:length])
        with pytest.raises(MalformedFileError, match=path.name):
            list(stackexchange.read_documents(str(path)))

import functools
import hashlib
import http.server
import socket
import threading

import pytest
import tensorflow_datasets as tfds

import tfds_builders
from tfds_builders.official_files import OFFICIAL_FILES, ChecksumError, OfficialFile

WIKI_FILES = [f"natcat/wikicat.train.tsv{number:03}.data" for number in range(10)]


@pytest.fixture
def publish(tmp_path, private_tfds, monkeypatch):
    """Serves a file on loopback as the official one, and gives its path on the server."""
    root = tmp_path / "server"
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=root)
    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    def publish(name, content):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)
        if OFFICIAL_FILES[name].checksum.startswith("git-blob"):
            blob = b"blob %d\0%b" % (len(content), content)
            checksum = f"git-blob:{hashlib.sha1(blob).hexdigest()}"
        else:
            checksum = f"sha256:{hashlib.sha256(content).hexdigest()}"
        url = f"http://127.0.0.1:{server.server_port}/{name}"
        monkeypatch.setitem(OFFICIAL_FILES, name, OfficialFile(checksum, url))
        return root / name

    yield publish
    server.shutdown()
    server.server_close()


@pytest.fixture
def served_wiki(publish):
    return [publish(name, ("tea" + "\tno" * 7 + f"\t{name}\n").encode()) for name in WIKI_FILES]


def test_load_downloads_the_sample(served_wiki):
    rows, info = tfds.load("natcat/wiki", split="train", with_info=True)
    assert sorted(row["text"].decode() for row in rows.as_numpy_iterator()) == WIKI_FILES
    assert (str(info.version), info.metadata["official"]) == ("1.0.0", {"train": True})


def test_a_wrong_checksum_is_refused_and_not_remembered(served_wiki):
    right = served_wiki[3].read_bytes()
    served_wiki[3].write_bytes(right.replace(b"tea", b"ale"))
    with pytest.raises(ChecksumError, match=r"tsv003\.data to have the checksum"):
        tfds.load("natcat/wiki")
    assert not tfds.builder("natcat/wiki").is_prepared()

    served_wiki[3].write_bytes(right)
    assert [row["categories"] for row in tfds_builders.read("natcat/wiki", "train")] == [
        ["tea"]
    ] * 10


def test_a_failed_download_says_where_to_put_the_file(served_wiki):
    served_wiki[0].unlink()
    with pytest.raises(ConnectionError, match=rf"404.*<folder>/{WIKI_FILES[0]}"):
        tfds_builders.prepare("natcat/wiki")


def test_offline_the_first_failure_names_the_file_and_its_place(private_tfds, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("urllib3.Retry.sleep", lambda *_: pytest.fail("It waited to try again."))
    with socket.socket() as deaf:  # Bound, so the port is ours; not listening, so it refuses.
        deaf.bind(("127.0.0.1", 0))
        for name in WIKI_FILES:
            url = f"http://127.0.0.1:{deaf.getsockname()[1]}/{name}"
            monkeypatch.setitem(OFFICIAL_FILES, name, OfficialFile("sha256:0", url))
        with pytest.raises(ConnectionError, match=rf"<folder>/{WIKI_FILES[0]}.*NATCAT_DATA"):
            tfds.load("natcat/wiki")


def test_a_busy_server_is_asked_again(served_wiki, monkeypatch):
    handler, busy = http.server.SimpleHTTPRequestHandler, [503]
    serve = handler.do_GET
    monkeypatch.setattr(
        handler, "do_GET", lambda self: self.send_error(busy.pop()) if busy else serve(self)
    )
    assert len(list(tfds_builders.read("natcat/wiki", "train"))) == 10
    assert not busy


def test_a_subset_never_stands_in_for_the_download(served_wiki, sample_folder):
    assert len(list(tfds_builders.read("natcat/wiki", "train", sample_folder))) == 2
    assert len(list(tfds_builders.read("natcat/wiki", "train"))) == 10
    assert len(list(tfds_builders.read("natcat/wiki", "train", sample_folder))) == 2
    assert len(tfds.load("natcat/wiki", split="train")) == 10


def test_local_files_are_official_only_when_all_are_there(served_wiki):
    folder = served_wiki[0].parents[1]
    assert tfds_builders.prepare("natcat/wiki", folder).info.metadata["official"]["train"]
    served_wiki[9].unlink()
    assert not tfds_builders.prepare("natcat/wiki", folder).info.metadata["official"]["train"]


def test_splits_come_out_of_a_downloaded_archive(publish, pack):
    members = {"y/train.csv": '"1","Cold soup"\n', "y/test.csv": '"2","Warm bread"\n'}
    publish("cateval/yelp2/yelp_review_polarity_csv.tgz", pack(members))
    assert list(tfds_builders.read("cateval/yelp2", "test")) == [
        {"text": "Warm bread", "labels": [1]}
    ]
    assert list(tfds_builders.read("cateval/yelp2", "train")) == [
        {"text": "Cold soup", "labels": [0]}
    ]

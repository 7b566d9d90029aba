import hashlib
import os
import subprocess
import sys
import threading
import traceback

import pytest

from natcat_tf.storage import limits
from natcat_tf.zoo import downloading, packing
from natcat_tf.zoo.handles import resolve

RESOLVE = """
import sys
from natcat_tf.zoo.handles import resolve
print("ready", flush=True)
print(resolve(sys.argv[1]).folder)
"""


@pytest.fixture
def url(server, archive):
    server.files["/model.tar.gz"] = archive.read_bytes()
    return f"{server.url}/model.tar.gz"


def start_resolving(url):
    process = subprocess.Popen(
        [sys.executable, "-c", RESOLVE, url], stdout=subprocess.PIPE, text=True
    )
    assert process.stdout.readline() == "ready\n"
    return process


def test_a_url_is_fetched_once_and_then_works_offline(server, url, stored):
    assert resolve(url).manifest == stored.manifest
    server.stop()
    assert resolve(url).manifest == stored.manifest


def test_refreshing_fetches_again_and_a_failure_keeps_the_old(server, url, variant, tmp_path):
    old = resolve(url).manifest
    packing.pack(resolve(variant(tmp_path / "newer", name="newer")), tmp_path / "newer.tgz")
    server.files["/model.tar.gz"], server.breaks_off = (tmp_path / "newer.tgz").read_bytes(), True
    with pytest.raises(ConnectionError):
        resolve(url, refresh=True)
    server.breaks_off = False
    assert resolve(url).manifest == old
    assert resolve(url, refresh=True).manifest.name == resolve(url).manifest.name == "newer"


def test_refreshing_leaves_an_unchanged_model_to_its_readers(url):
    with (resolve(url).folder / "manifest.json").open() as file:
        folder = resolve(url, refresh=True).folder
        assert (folder / "manifest.json").stat().st_ino == os.fstat(file.fileno()).st_ino


@pytest.mark.parametrize("hides_length", [False, True])
def test_a_broken_download_keeps_nothing(server, url, stored, cache, hides_length):
    server.breaks_off, server.hides_length = True, hides_length
    with pytest.raises((ConnectionError, ValueError), match=r"model\.tar\.gz"):
        resolve(url)
    assert {path.suffix for path in cache.iterdir()} <= {".lock"}
    server.breaks_off = False
    assert resolve(url).manifest == stored.manifest


def test_two_processes_share_one_download(server, url):
    both_started = threading.Event()
    server.before_sending = lambda: both_started.wait(60)
    processes = [start_resolving(url), start_resolving(url)]
    both_started.set()
    folders = {process.stdout.read().strip() for process in processes}
    assert [process.wait() for process in processes] == [0, 0]
    assert folders == {str(resolve(url).folder)}
    assert len(server.downloads) == 1


def test_a_process_killed_while_downloading_blocks_nobody(server, url, stored, cache):
    asked, killed = threading.Event(), threading.Event()
    server.before_sending = lambda: (asked.set(), killed.wait(60))
    server.handle_error = lambda *_: None
    with start_resolving(url) as process:
        assert asked.wait(60)
        process.kill()
    killed.set()
    assert list(cache.glob("*.partial"))
    assert resolve(url).manifest == stored.manifest
    assert not list(cache.glob("*.partial"))


def test_a_checksum_in_the_url_is_checked_even_if_the_url_is_cached(url, archive):
    checksum = hashlib.sha256(archive.read_bytes()).hexdigest()
    assert resolve(f"{url}#sha256={checksum.upper()}").manifest == resolve(url).manifest
    with pytest.raises(ValueError, match=f"Received {checksum}"):
        resolve(f"{url}#sha256={'0' * 64}")
    with pytest.raises(ValueError, match="64 hex digits"):
        resolve(f"{url}#md5=0")


def test_plain_http_from_elsewhere_needs_a_checksum(server, url, archive, monkeypatch):
    monkeypatch.setattr(downloading, "LOOPBACK", ("localhost",))  # 127.0.0.1 is now elsewhere.
    server.redirects["/moved"] = url
    moved = f"http://localhost:{server.server_port}/moved"
    for handle in (url, moved):
        with pytest.raises(ValueError, match="Expected https://"):
            resolve(handle)
    assert server.downloads == ["/moved"]
    assert resolve(f"{moved}#sha256={hashlib.sha256(archive.read_bytes()).hexdigest()}")


@pytest.mark.parametrize("hides_length", [False, True])
def test_a_download_past_the_limit_is_refused(server, url, monkeypatch, hides_length):
    monkeypatch.setattr(limits, "MAX_BYTES", 1_000)
    server.hides_length = hides_length
    with pytest.raises(ValueError, match="at most 1,000 bytes"):
        resolve(url)


@pytest.mark.parametrize(
    ("path", "cause"),
    [("/absent", "status 404"), ("/login", "tar or zip"), ("/stopped", "Could not download")],
)
def test_errors_name_the_cause_and_no_secret(server, path, cause):
    server.files["/login"] = b"<html>Please sign in</html>"
    if path == "/stopped":
        server.stop()
    secret = "open-sesame"
    handle = f"http://me:{secret}@127.0.0.1:{server.server_port}{path}?signature={secret}"
    with pytest.raises((OSError, ValueError), match=cause) as caught:
        resolve(handle)
    assert secret not in "".join(traceback.format_exception(caught.value))

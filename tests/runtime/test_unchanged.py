import os

import pytest

from natcat_tf.system import unchanged
from natcat_tf.system.unchanged import remembered_checksum


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.setenv("NATCAT_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(unchanged, "MIN_BYTES", 4)
    monkeypatch.setattr(unchanged, "SETTLING_SECONDS", -1)
    (tmp_path / "file").write_text("first")
    return tmp_path / "file"


def checksums(file, times):
    """What it gives, and how often it read the file."""
    reads = []

    def compute(path):
        reads.append(path)
        return path.read_text()

    return {remembered_checksum(file, compute) for _ in range(times)}, len(reads)


def test_a_file_is_read_again_only_after_a_write_even_one_that_keeps_its_size_and_date(file):
    assert checksums(file, 3) == ({"first"}, 1)
    before = file.stat()
    while file.stat().st_ctime_ns == before.st_ctime_ns:
        file.write_text("other")
        os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert checksums(file, 3) == ({"other"}, 1)


@pytest.mark.parametrize("limit", ["MIN_BYTES", "SETTLING_SECONDS"])
def test_a_small_or_fresh_file_is_always_read(file, limit, monkeypatch):
    monkeypatch.setattr(unchanged, limit, 3_600)
    assert checksums(file, 2) == ({"first"}, 2)


def test_a_damaged_or_unwritable_cache_changes_nothing(file, monkeypatch):
    checksums(file, 1)
    (record,) = (file.parent / "cache/checksums").iterdir()
    for damage in (record.read_bytes().replace(b"first", b"worst"), b"", b"\xff"):
        record.write_bytes(damage)
        assert checksums(file, 2) == ({"first"}, 1)
    monkeypatch.setenv("NATCAT_CACHE", str(file))
    assert checksums(file, 2) == ({"first"}, 2)

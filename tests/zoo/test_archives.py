import io
import shutil
import tarfile
import zipfile

import pytest

from natcat_tf.storage import limits
from natcat_tf.storage.names import WEIGHTS
from natcat_tf.zoo import packing
from natcat_tf.zoo.handles import resolve


@pytest.mark.parametrize("kind", ["zip", "tar", "gztar", "xztar"])
def test_a_folder_that_someone_packed_themselves_opens(stored, tmp_path, kind):
    packed = shutil.make_archive(tmp_path / "own", kind, stored.folder.parent, stored.folder.name)
    assert resolve(packed).manifest == stored.manifest


def test_packing_gives_the_same_bytes_and_no_user_name(stored, archive, tmp_path):
    packing.pack(resolve(archive), tmp_path / "again.tgz")
    assert (tmp_path / "again.tgz").read_bytes() == archive.read_bytes()
    with tarfile.open(archive) as tar:
        assert {(member.uname, member.uid, member.mtime) for member in tar} == {("", 0, 0)}


def test_packing_takes_the_card_and_nothing_else_that_lies_around(variant, tmp_path):
    folder = variant(tmp_path / "model")
    (folder / "card.md").write_text("A card")
    (folder / "customers.csv").write_text("private")
    (folder / "recipe.toml").symlink_to(folder / "customers.csv")
    packing.pack(resolve(folder), tmp_path / "model.tar.gz")
    names = {path.name for path in resolve(tmp_path / "model.tar.gz").folder.iterdir()}
    assert names == {"manifest.json", WEIGHTS, "categories.tsv", "backbone", "card.md"}


def test_packing_replaces_nothing(stored, tmp_path):
    (tmp_path / "taken.tar.gz").write_text("mine")
    with pytest.raises(FileExistsError):
        packing.pack(stored, tmp_path / "taken.tar.gz")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_a_changed_archive_is_unpacked_again(archive, variant, tmp_path):
    path = shutil.copy(archive, tmp_path / "model.tar.gz")
    assert resolve(path).manifest.name != "newer"
    path.unlink()
    packing.pack(resolve(variant(tmp_path / "newer", name="newer")), path)
    assert resolve(path).manifest.name == "newer"


def test_a_damaged_cache_mends_itself(stored, archive):
    (resolve(archive).folder / WEIGHTS).write_bytes(b"damaged")
    assert resolve(archive).read(WEIGHTS) == stored.read(WEIGHTS)


@pytest.mark.parametrize("kind", ["parent", "absolute", "symlink", "hard link", "pipe", "zip"])
def test_an_archive_writes_nothing_outside_its_folder(tmp_path, cache, kind):
    victim, path = tmp_path / "victim", tmp_path / "bad"
    victim.write_text("mine")
    upwards = "../../../../victim"  # From cache/models/<key>.partial/unpacked.
    if kind == "zip":
        with zipfile.ZipFile(path, "w") as zipped:
            zipped.writestr(upwards, "theirs")
            zipped.writestr(str(victim), "theirs")
    else:
        types = {"symlink": tarfile.SYMTYPE, "hard link": tarfile.LNKTYPE, "pipe": tarfile.FIFOTYPE}
        with tarfile.open(path, "w") as tar:
            if kind in types:
                door = tarfile.TarInfo("door")
                door.type, door.linkname = types[kind], str(victim)
                tar.addfile(door)
            member = tarfile.TarInfo({"parent": upwards, "absolute": str(victim)}.get(kind, "door"))
            member.size = 6
            tar.addfile(member, io.BytesIO(b"theirs"))
    with pytest.raises(ValueError, match=r"Expected .* archive"):
        resolve(path)
    assert victim.read_text() == "mine"
    assert {each.name for each in tmp_path.iterdir()} == {"victim", "bad", "cache"}
    assert {each.suffix for each in cache.iterdir()} <= {".lock"}


@pytest.mark.parametrize("kind", ["zip", "gztar"])
@pytest.mark.parametrize(("limit", "value"), [("MAX_BYTES", 10_000), ("MAX_FILES", 3)])
def test_an_archive_past_the_limits_is_refused(stored, tmp_path, monkeypatch, kind, limit, value):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(ValueError, match="at most"):
        resolve(shutil.make_archive(tmp_path / "big", kind, stored.folder))


@pytest.mark.parametrize("kept", [0, 0.0001, 0.01, 0.5, 0.95])
def test_a_cut_archive_is_refused(archive, tmp_path, kept):
    content = archive.read_bytes()
    (tmp_path / "cut.tar.gz").write_bytes(content[: int(kept * len(content))])
    with pytest.raises(ValueError, match=r"whole tar or zip archive.*cut\.tar\.gz"):
        resolve(tmp_path / "cut.tar.gz")


def test_an_archive_of_two_models_is_refused(variant, tmp_path):
    variant(tmp_path / "two/a"), variant(tmp_path / "two/b")
    with pytest.raises(ValueError, match=r"one saved model.*Received 2"):
        resolve(shutil.make_archive(tmp_path / "both", "tar", tmp_path / "two"))

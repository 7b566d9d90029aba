import functools
import hashlib
import http.server
import threading
import types
import zipfile

import nltk.corpus
import pytest
from nltk.corpus.reader import CorpusReader
from nltk.corpus.util import LazyCorpusLoader

from natcat_tf import senses
from natcat_tf.senses import csi as csi_module
from natcat_tf.senses import wordnet as wordnet_module
from natcat_tf.senses.csi import LOCAL_NAME

read_csi = csi_module.read_csi.__wrapped__  # As a new process would.
MADE_UP = {"wn:00000001n": ("TEA_", "CHESS_"), "wn:00000002s": ("TEA_",)}


@pytest.fixture
def published(tmp_path, monkeypatch):
    """A made-up archive in CSI's format, served on loopback from a folder laid out as data."""
    archive = tmp_path / "served" / LOCAL_NAME
    archive.parent.mkdir(parents=True)
    with zipfile.ZipFile(archive, "w") as packed:
        lines = ["\t".join([synset, *domains]) + "\n" for synset, domains in MADE_UP.items()]
        packed.writestr("csi_data/wn_synset2csi.txt", "".join(lines))
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=archive.parent)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/{archive.name}"
        monkeypatch.setattr(csi_module, "URL", url)
        monkeypatch.setattr(csi_module, "SHA256", hashlib.sha256(archive.read_bytes()).hexdigest())
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("NATCAT_CACHE", str(tmp_path / "cache"))
        yield archive
        server.shutdown()


def cached_files(tmp_path):
    return list(tmp_path.glob("cache/senses/*"))


def test_csi_is_downloaded_once_and_its_licence_is_told(published, caplog):
    assert read_csi() == MADE_UP
    assert "non-commercial" in caplog.text
    published.unlink()
    assert read_csi() == MADE_UP


def test_a_damaged_download_is_fetched_again(published, tmp_path):
    read_csi()
    (kept,) = cached_files(tmp_path)
    kept.write_bytes(b"PK")
    assert read_csi() == MADE_UP


@pytest.mark.parametrize("spoil", [lambda path: path.unlink(), lambda path: path.write_text("Hi")])
def test_a_failed_download_keeps_nothing_and_says_what_to_do(published, tmp_path, spoil):
    spoil(published)
    with pytest.raises(OSError, match=f"put it at <folder>/{LOCAL_NAME} and set NATCAT_DATA"):
        read_csi()
    assert not cached_files(tmp_path)


def test_a_local_copy_is_checked_and_saves_the_download(published, tmp_path, monkeypatch):
    monkeypatch.setenv("NATCAT_DATA", str(tmp_path / "served"))
    assert read_csi() == MADE_UP
    published.write_bytes(published.read_bytes()[:-9])
    with pytest.raises(ValueError, match="sha256"):
        read_csi()
    assert published.exists() and not cached_files(tmp_path)


def test_a_data_folder_may_lack_csi_but_must_exist(published, tmp_path, monkeypatch):
    monkeypatch.setenv("NATCAT_DATA", str(tmp_path / "mistyped"))
    with pytest.raises(NotADirectoryError, match="mistyped"):
        read_csi()
    monkeypatch.setenv("NATCAT_DATA", str(tmp_path))
    assert read_csi() == MADE_UP


def test_only_csi_is_non_commercial_and_it_has_45_domains(csi, mapping):
    assert len({domain for domains in csi_module.read_csi().values() for domain in domains}) == 45
    inventories = csi, mapping, senses.load_inventory("lexnames")
    assert [each.non_commercial for each in inventories] == [True, False, False]


@pytest.mark.parametrize(
    ("name", "content", "encoding"),
    [
        ("a.csv", "sense,domain\ncourt.n.04,jeu privé\n", "utf-8"),
        ("a.csv", "Domain;Sense\r\njeu privé ; Court.N.4\r\n;\r\n", "utf-8-sig"),
        ("a.txt", "sense\tdomain\r\n03120491-n\tjeu privé\r\ncourt.n.04\tjeu privé", "utf-16"),
        ("a.jsonl", '{"sense": "wn:03120491n", "domain": "jeu privé", "by": "me"}', "utf-8"),
    ],
)
def test_a_mapping_reads_the_same_however_it_is_saved(wordnet, tmp_path, name, content, encoding):
    (tmp_path / name).write_bytes(content.encode(encoding))
    inventory = senses.load_inventory(tmp_path / name)
    domains = [inventory.domains_of(synset) for synset in wordnet.synsets("court", "n")[2:5]]
    assert domains == [(), ("jeu privé",), ()]


@pytest.mark.parametrize(
    "sense",
    [
        "court",
        "court.n.00",
        "court.n.99",
        "zzyzx.n.01",
        "03120492-n",
        "99999999-n",
        "good.s.99",
        "",
    ],
)
def test_a_sense_that_wordnet_lacks_is_named(wordnet, tmp_path, sense):
    (tmp_path / "a.csv").write_text(f"sense,domain\ncourt.n.01,law\n{sense},law\n")
    with pytest.raises(ValueError, match=f"a.csv.*Received: '{sense}', 'law'"):
        senses.load_inventory(tmp_path / "a.csv")


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        ("court.n.01,law\ncourt.n.04,sport\n", "a column 'sense' and a column 'domain'"),
        ("sense,domain\n", "Received none"),
        ("sense,domain\ncourt.n.01,\n", "and a domain. Received: 'court.n.01', ''"),
    ],
)
def test_a_mapping_needs_senses_and_domains(tmp_path, content, problem):
    (tmp_path / "a.csv").write_text(content)
    with pytest.raises(ValueError, match=problem):
        senses.load_inventory(tmp_path / "a.csv")


def test_an_unknown_inventory_lists_the_known_ones():
    with pytest.raises(FileNotFoundError, match=r"csi, lexnames or a file.*cis"):
        senses.load_inventory("cis")


def test_a_missing_wordnet_names_the_command(monkeypatch):
    monkeypatch.setattr("nltk.data.path", [])
    monkeypatch.setattr(nltk.corpus, "wordnet", LazyCorpusLoader("wordnet", CorpusReader))
    with pytest.raises(FileNotFoundError, match=r"python -m nltk\.downloader wordnet$"):
        senses.load_wordnet.__wrapped__()


def test_a_model_downloads_a_missing_wordnet_or_names_the_command(monkeypatch):
    downloads, reader = [], types.SimpleNamespace(get_version=lambda: "3.0")
    monkeypatch.setattr(wordnet_module, "load_wordnet", senses.load_wordnet.__wrapped__)
    monkeypatch.setattr("nltk.data.path", [])
    monkeypatch.setattr(nltk.corpus, "wordnet", LazyCorpusLoader("wordnet", CorpusReader))
    monkeypatch.setattr(nltk, "download", lambda name, **_: downloads.append(name))
    with pytest.raises(FileNotFoundError, match=r"python -m nltk\.downloader wordnet$"):
        wordnet_module.install_wordnet()
    assert downloads == ["wordnet"]
    monkeypatch.setattr(nltk, "download", lambda *_, **__: setattr(nltk.corpus, "wordnet", reader))
    assert wordnet_module.install_wordnet() is reader


def test_another_version_of_wordnet_is_refused(monkeypatch):
    monkeypatch.setattr(nltk.corpus, "wordnet", types.SimpleNamespace(get_version=lambda: "3.1"))
    with pytest.raises(ValueError, match=r"Expected WordNet 3\.0\. Received version 3\.1"):
        senses.load_wordnet.__wrapped__()

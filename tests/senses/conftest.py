import pytest

from natcat_tf import senses
from natcat_tf.senses import csi as csi_module
from natcat_tf.senses.spacy_words import SPACY_MODEL


@pytest.fixture
def wordnet(real_data, monkeypatch):
    monkeypatch.setenv("NATCAT_DATA", str(real_data))
    try:
        return senses.load_wordnet()
    except FileNotFoundError as error:
        pytest.skip(str(error))


@pytest.fixture
def csi(real_data, wordnet):
    if not (real_data / csi_module.LOCAL_NAME).exists():
        pytest.skip("NATCAT_DATA has no copy of CSI")
    return senses.load_inventory("csi")


@pytest.fixture
def tagger(wordnet):
    pytest.importorskip(SPACY_MODEL)


@pytest.fixture
def mapping_file(tmp_path):
    """A made-up inventory. "court" alone gives law two votes and sport one."""
    path = tmp_path / "domains.csv"
    path.write_text(
        "sense,domain\ncourt.n.01,law\ncourt.n.02,law\ncourt.n.04,sport\njudge.n.01,law\n"
        "tennis.n.01,sport\nreferee.n.01,sport\nreferee.n.01,law\nserve.v.15,sport\n"
    )
    return path


@pytest.fixture
def mapping(wordnet, mapping_file):
    return senses.load_inventory(mapping_file)

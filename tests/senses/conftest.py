import csv
import random

import pytest
from click.testing import CliRunner

from natcat_tf import senses
from natcat_tf.cli.main import main
from natcat_tf.senses import csi as csi_module
from natcat_tf.senses import finder
from natcat_tf.senses.lexicon import Lexicon
from natcat_tf.senses.spacy_words import SPACY_MODEL
from natcat_tf.senses.voting import Entry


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


# Each noun's senses, commonest first, as their domains. The tiny tokenizers know these words.
NOUNS = {
    "team": ["sport"],
    "match": ["fire", "sport", "sport love"],
    "coach": ["sport", "travel"],
    "oil": ["fire", "money"],
    "bank": ["river", "money", "money"],
    "price": ["money", ""],
    "chip": ["food", "computing"],
    "phone": ["computing"],
    "film": [""],
}
TOPICS = {
    "Sports": "team football match coach players won",
    "big_business": "oil prices markets bank loss refund",
    "Sci/Tech": "computer chip phone software technology faster",
}
RECIPE = """
name = "mine"
licence = "MIT"
epochs = 4
backbone = {{ source = "{backbone}" }}
network = {{ kind = "sense_fusion", max_tokens = 24, max_senses = 6, {network} }}
data = [{{ {data} }}]
training = {{ batch_size = 8, learning_rate = 0.01, lora_rank = 2, {training} }}
"""


@pytest.fixture(scope="session")
def lexicon():
    entries, places = [], {}
    for noun, senses_domains in NOUNS.items():
        places[noun] = tuple(range(len(entries), len(entries) + len(senses_domains)))
        entries += [
            Entry(f"{noun}.n.{number:02}", f"{noun} {number} of {domains}", tuple(domains.split()))
            for number, domains in enumerate(senses_domains, 1)
        ]
    lemmas = {noun + ending: noun for noun in NOUNS for ending in ("", "s")}
    return Lexicon(lemmas, places, entries, "A made-up licence.")


@pytest.fixture(scope="module")
def made_up_wordnet(lexicon):
    """Every inventory gives `lexicon`."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(finder, "load_lexicon", lambda _: lexicon)
        yield


@pytest.fixture(scope="session")
def topical():
    """Gives (text, label) rows in which each label has words of its own."""

    def make(count, seed=0):
        rng = random.Random(seed)
        return [
            (" ".join(rng.choices(TOPICS[name].split(), k=rng.randint(3, 9))), name)
            for name in rng.choices(list(TOPICS), k=count)
        ]

    return make


@pytest.fixture(scope="session")
def sense_recipe(tmp_path_factory, tiny_backbone, topical):
    """Gives the path of a recipe in a new folder, beside its table."""

    def write(network='senses = "pwsd"', data='file = "texts.csv"', training="seed = 1"):
        folder = tmp_path_factory.mktemp("senses")
        with (folder / "texts.csv").open("w", newline="") as file:
            csv.writer(file).writerows([("Text", "Label"), *topical(120)])
        parts = {"network": network, "data": data, "training": training}
        (folder / "recipe.toml").write_text(RECIPE.format(backbone=tiny_backbone("bert"), **parts))
        return folder / "recipe.toml"

    return write


@pytest.fixture(scope="session")
def natcat():
    return lambda *arguments: CliRunner().invoke(main, list(map(str, arguments)))

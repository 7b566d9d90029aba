import doctest
import subprocess
import sys

import pytest

from natcat_tf import senses
from natcat_tf.senses import partial_wsd, spacy_words

OIL = (
    "Tearaway world oil prices, toppling records and straining wallets, present a new economic "
    "menace barely three months before the US presidential elections."
)
BASEBALL = (
    "The Cleveland Indians pulled within one game of the AL Central lead, scoring four runs in the "
    "first inning and beating the Minnesota Twins 7-1 Saturday night behind home runs by Travis "
    "Hafner and Victor Martinez."
)
PRISONERS = (
    "Thousands of Palestinian prisoners in Israeli jails began a hunger strike for better "
    "conditions Sunday, but Israel 's security minister said he didn't care if they starved to "
    "death."
)
SHARKS = (
    "Three shark attacks off the Texas coast in the past two months are unusual but don't mean "
    "there are more sharks than normal along the beach or that they are getting bolder, marine "
    "biologists and other experts say."
)


@pytest.mark.parametrize(
    ("text", "domain"),
    [
        (BASEBALL, "SPORT_GAMES_AND_RECREATION_"),
        (PRISONERS, "LAW_AND_CRIME_"),
        (SHARKS, "BIOLOGY_"),
    ],
    ids=["baseball", "prisoners", "sharks"],
)
def test_table_4(csi, tagger, text, domain):
    assert senses.disambiguate(text).domain == domain


def test_table_4s_oil_text_differs_as_the_docs_say(csi, tagger):
    found = senses.disambiguate(OIL)
    assert found.domain == "POLITICS_GOVERNMENT_AND_NOBILITY_"
    assert (found.votes[found.domain], found.votes["BUSINESS_ECONOMICS_AND_FINANCE_"]) == (5, 3)


def test_court_depends_on_its_text(csi, tagger):
    assert doctest.testmod(partial_wsd) == (0, 2)  # The tennis court.
    found = senses.disambiguate("The judge told the jury that the court would hear the appeal.")
    assert (found.domain, found.sense_of("court").name) == ("LAW_AND_CRIME_", "court.n.01")


@pytest.mark.parametrize("space", ["\r\n", "  ", "\u00a0", "\t\n\n", " \ud83d ", "\u200b "])
def test_spacing_moves_only_the_positions(tagger, space):
    text = "\ufeff" + SHARKS.replace(" ", space)
    clean, found = (senses.disambiguate(each, "lexnames") for each in (SHARKS, text))
    assert found.votes == clean.votes
    assert [sense.name for sense in found.senses] == [sense.name for sense in clean.senses]
    assert found.senses and all(text.startswith(s.word, s.position) for s in found.senses)


def test_a_long_text_is_read_to_its_end(tagger, mapping):
    sentence = "The judge sat in the court. "
    text = "!?" * 150 + " " + sentence * 200
    found = senses.disambiguate(text, mapping)
    assert found.votes == {"law": 600, "sport": 200}
    assert found.senses[-1].position == text.rindex("court")


def test_plurals_count_in_a_headline_too(tagger, mapping):
    found = senses.disambiguate("Federal Judges Close Texas Courts", mapping)
    assert found.sense_of("court") == found.sense_of("courts")
    assert (found.sense_of("court").word, found.sense_of("court").position) == ("Courts", 27)


@pytest.mark.parametrize("text", ["", " \n", None, float("nan"), "and so on", "网球场"])
def test_a_text_with_no_known_noun_has_no_domain(tagger, text):
    assert senses.disambiguate(text, "lexnames") == senses.Disambiguation(None, {}, ())


def test_bad_texts_are_refused_before_anything_loads():
    with pytest.raises(TypeError, match=r"one text.*list"):
        senses.disambiguate(["The court"], "no such inventory")
    with pytest.raises(ValueError, match="at most 1,000,000 characters"):
        senses.disambiguate("a" * 1_000_001, "no such inventory")


def test_a_missing_spacy_model_names_the_command(monkeypatch):
    monkeypatch.setattr(spacy_words, "SPACY_MODEL", "no_such_model")
    with pytest.raises(FileNotFoundError, match=r"python -m spacy download no_such_model$"):
        senses.disambiguate("The court", "lexnames")


def test_importing_needs_no_heavy_library():
    script = "import sys, natcat_tf.senses, natcat_tf.cli.senses, natcat_tf.cli.reproduce\n"
    script += "print({'tensorflow', 'spacy', 'nltk', 'pooch'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"

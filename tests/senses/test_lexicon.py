import random

import pytest
import tensorflow as tf

from natcat_tf.models.graph_senses import GraphSenses
from natcat_tf.senses import lexicon as lexicon_module
from natcat_tf.senses.finder import SenseFinder
from natcat_tf.senses.noun_forms import noun_forms


@pytest.mark.parametrize("rule", ["pwsd", "first"])
def test_a_graph_finds_the_senses_that_python_does(made_up_wordnet, lexicon, rule):
    rng = random.Random(0)
    words = [
        *lexicon.lemmas,
        "OIL",
        "Bank's",
        "oilé",
        "éteam",
        "the",
        "1phone",
        "ban\u212a",
        "日本",
    ]
    texts = [rng.choice(" -\n’").join(rng.choices(words, k=rng.randint(0, 8))) for _ in range(300)]
    finder, graph = SenseFinder(rule, "lookup", "lexnames", 4), GraphSenses(lexicon, rule, 4)
    domains, senses = (each.numpy() for each in tf.function(graph)(tf.constant(texts)))
    for text, domain, places in zip(texts, domains, senses, strict=True):
        found = finder(text)
        assert domain.decode() == (found.domain or ""), text
        assert list(graph.glosses[places[places >= 0]]) == [s.gloss for s in found.senses], text


def test_each_rule_keeps_its_own_senses(made_up_wordnet):
    def names(rule):
        found = SenseFinder(rule, "lookup", "lexnames", 3)("The Bank's oil prices, a match")
        return [(sense.position, sense.name) for sense in found.senses]

    assert names("pwsd") == [(4, "bank.n.02"), (4, "bank.n.03"), (11, "oil.n.02")]
    assert names("first") == [(4, "bank.n.01"), (11, "oil.n.01"), (15, "price.n.01")]
    assert names("masked") == names("none") == []


def test_a_lexicon_is_built_once_for_each_inventory(lexicon, tmp_path, monkeypatch):
    built, table = [], tmp_path / "domains.csv"
    monkeypatch.setenv("NATCAT_CACHE", str(tmp_path))
    monkeypatch.setattr(lexicon_module, "build_lexicon", lambda name: built.append(name) or lexicon)
    for content in ("a", "a", "b"):
        table.write_text(content)
        for inventory in ("lexnames", str(table)):
            assert lexicon_module.load_lexicon(inventory) == lexicon
    assert built == ["lexnames", str(table), str(table)]
    (cached,) = tmp_path.glob("senses/*lexnames*")
    cached.write_bytes(cached.read_bytes()[:50])
    assert lexicon_module.load_lexicon("lexnames") == lexicon


def test_wordnet_mostly_knows_these_as_nouns(wordnet):
    lemmas = noun_forms()
    nouns = {"court": "court", "prices": "price", "women": "woman", "mice": "mouse"}
    assert {form: lemmas.get(form) for form in nouns} == nouns
    assert lemmas.keys().isdisjoint(["run", "said", "was", "has", "who", "a", "in", "good", "won"])
    assert len(lemmas) == 117_716  # Trained models depend on this table.

import random
from concurrent.futures import ThreadPoolExecutor

from natcat_tf import senses
from natcat_tf.senses.voting import Word, vote
from natcat_tf.senses.wordnet import synsets_of


def words(text):
    """Nouns, unless marked as in "serve/v"."""
    parts = [(*word.split("/"), "n") for word in text.split()]
    return [Word(lemma, lemma, pos, at) for at, (lemma, pos, *_) in enumerate(parts)]


def test_every_sense_of_every_noun_votes_for_each_of_its_domains(mapping):
    found = vote(words("court tennis referee tennis serve/v"), mapping)
    assert list(found.votes.items()) == [("sport", 4), ("law", 3)]


def test_a_word_of_any_kind_keeps_its_senses_in_the_winner(mapping):
    found = vote(words("serve/v tennis court judge tennis tennis"), mapping)
    kept = [(sense.position, sense.name) for sense in found.senses]
    assert kept[:3] == [(0, "serve.v.15"), (1, "tennis.n.01"), (2, "court.n.04")]
    assert found.sense_of("Court").gloss.startswith("a specially marked horizontal area")
    assert found.sense_of("judge") is None


def test_the_chosen_sense_is_the_commonest_that_is_kept(mapping):
    found = vote(words("court"), mapping)
    assert [sense.name for sense in found.senses] == ["court.n.01", "court.n.02"]
    assert found.sense_of("court") == found.senses[0]


def test_a_tie_goes_to_the_domain_voted_for_first(mapping):
    assert vote(words("tennis judge"), mapping).domain == "sport"
    assert vote(words("judge tennis"), mapping).domain == "law"
    assert vote(words("referee"), mapping).domain == "law"  # Though its first row says sport.


def test_with_no_known_noun_there_is_no_domain(mapping):
    for text in ("", "serve/v", "zzyzx", "teapot"):
        assert vote(words(text), mapping) == senses.Disambiguation(None, {}, ())


def test_a_lemma_has_its_own_senses_once_each(wordnet):
    assert [synset.name() for synset in synsets_of("species", "n")] == [
        "species.n.01",
        "species.n.02",
    ]
    assert synsets_of("earth", "n").count(wordnet.synset("earth.n.01")) == 1  # Also as "Earth".


def test_votes_agree_with_wordnets_sense_keys_from_many_threads(wordnet):
    # A key such as "court%1:06:03::" holds its sense's lexicographer class: 06.
    with wordnet.open("lexnames") as file:
        classes = dict(line.split()[:2] for line in file.read().splitlines())
    with wordnet.open("index.sense") as file:
        keys = [line.split(":")[:2] for line in file.read().splitlines() if "%1:" in line]
    nouns = random.Random(0).sample(sorted({key for key, _ in keys}), 400)
    expected = {noun: [] for noun in nouns}
    for key, number in keys:
        expected.get(key, []).append(classes[number])

    lexnames = senses.load_inventory("lexnames")
    with ThreadPoolExecutor(4) as pool:
        results = pool.map(lambda noun: vote([Word("", noun[:-2], "n", 0)], lexnames), nouns)
    for names, found in zip(expected.values(), results, strict=True):
        assert found.votes == {name: names.count(name) for name in names}
        assert len(found.senses) == max(found.votes.values())

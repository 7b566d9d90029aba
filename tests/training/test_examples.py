import collections
import re

import numpy as np
import pytest

from natcat_tf.senses import load_wordnet
from natcat_tf.text.tokenizer import PAD
from natcat_tf.training.batch import IGNORED
from natcat_tf.training.category_names import broadener
from natcat_tf.training.corpus import draw_corpus
from natcat_tf.training.distilling import with_teacher
from natcat_tf.training.documents import Document, read_documents
from natcat_tf.training.forum_names import NameSplitter
from natcat_tf.training.keywords import keyword_corpus
from natcat_tf.training.recipe import Data, Training, read_recipe
from natcat_tf.training.sampling import Sampler
from natcat_tf.training.sources import read_corpora
from natcat_tf.training.teacher import Teacher
from natcat_tf.training.word_lists import TONES, topics

NAMES = ["oil", "bank", "team", "match", "coach", "chip", "phone", "film", "card", "bug", "news"]
DOCUMENTS = [
    Document(f"{name} " * (1 + row % 9) + str(row), (name, NAMES[(row + 1) % len(NAMES)]))
    for row, name in enumerate(NAMES * 8)
]


def sampler_for(network, data=None, **settings):
    corpus = draw_corpus(data or Data(file="x"), DOCUMENTS, None, seed=0)
    return Sampler([corpus], network, Training(batch_size=8, **settings))


def words(network, ids):
    return network.tokenizer.spec.compile().decode([i for i in ids if i != PAD])


def test_each_text_gets_one_own_category_and_seven_that_are_not(tiny_model):
    network = tiny_model("one_pass", "bert").engine.network
    sampler, seen = sampler_for(network), []
    for step, (corpus, rows) in enumerate(sampler.plan):
        batch = sampler.batch_at(step)
        assert (batch.targets == [1, 0, 0, 0, 0, 0, 0, 0]).all()
        for row, label_ids in zip(rows, batch.label_ids, strict=True):
            own = [words(network, ids) in corpus.documents[row].categories for ids in label_ids]
            assert own == [True] + [False] * 7
        seen += rows
    assert sorted(seen) == list(range(len(DOCUMENTS)))


@pytest.mark.parametrize("kind", ["dual", "one_pass"])
def test_a_label_that_fits_is_never_taught_as_wrong(tiny_model, kind):
    network = tiny_model(kind, "bert").engine.network
    sampler = sampler_for(network, joined=0.5, catch_all=0.3)
    for step, (corpus, rows) in enumerate(sampler.plan):
        batch = sampler.batch_at(step)
        for place, row in enumerate(rows):
            labels = batch.label_ids if kind == "dual" else batch.label_ids[place]
            *targets, none_fits = batch.targets[place]
            for ids, target in zip(labels[:-1], targets, strict=True):
                fits = not set(re.findall(r"\w+", words(network, ids))).isdisjoint(
                    corpus.documents[row][1]
                )
                assert target in (IGNORED, fits)
            assert not (none_fits and 1 in targets)


def test_a_listed_label_holds_its_own_name_among_related_ones(tiny_model):
    model, network = tiny_model("dual", "bert"), tiny_model("one_pass", "bert").engine.network
    teacher = Teacher(lambda: model.engine.runtime, model.calibration, "tiny")
    (corpus,) = with_teacher([draw_corpus(Data(file="x"), DOCUMENTS, None, 0)], teacher, 0.1)
    sampler = Sampler([corpus], network, Training(batch_size=8, listed=1.0))
    batch = sampler.batch_at(0)
    for row, ids, targets in zip(sampler.plan[0][1], batch.label_ids, batch.targets, strict=True):
        own, parts = corpus.positives[row], set(re.findall(r"\w+", words(network, ids[0])))
        assert 3 <= len(parts) <= 5
        assert {own} <= parts <= {own, *corpus.related(own)}
        assert targets[0] >= 0.9 > 0.1 >= targets[1:].max()


def test_a_pair_keeps_within_the_token_limit(tiny_model):
    sampler = sampler_for(tiny_model("pair", "bert").engine.network, Data(file="x", max_tokens=9))
    widths = [sampler.batch_at(step).text_ids.shape[1] for step in range(len(sampler))]
    assert max(widths) == 9 - 3 - 1


def test_held_out_texts_are_the_same_for_every_seed(write_recipe):
    (data,) = read_recipe(write_recipe(data="holdout = 0.3")).data
    first, second = read_documents(data, seed=1), read_documents(data, seed=2)
    assert first != second
    assert sorted(first) == sorted(second)
    assert 50 < len(first) < 85


def test_a_cell_may_hold_several_categories_however_they_are_spelled(tmp_path):
    path = tmp_path / "rows.jsonl"
    path.write_text(
        '{"text": "a", "categories": ["Card_Arrival", "card arrival", "Bug"]}\n'
        '{"text": "", "categories": ["x"]}\n{"text": "b", "categories": []}\n'
    )
    assert read_documents(Data(file=str(path)), 0) == [Document("a", ("bug", "card arrival"))]


def test_joined_names_split_into_known_words():
    common = "world news of the union, as we ask: is a cock with tails in our park? ex or mon"
    posts = [(common, "talk")] * 50 + [("cocktails, parkour and kubuntu", "talk")] * 3
    posts += [("ubuntu will not boot", "askubuntu")] * 5 + [("r/worldnews", "worldnews")] * 99
    posts += [("wikileaks has a new cable", "wiki leaks")] * 20
    split = NameSplitter(Document(text, (name,)) for text, name in posts)
    changed = {
        "worldnews": "world news",
        "askubuntu": "ask ubuntu",
        "news ofthe union": "news of the union",
        "wiki leaks": "wikileaks",
        "worldnews2": "world news2",
    }
    assert {name: split(name) for name in changed} == changed
    for name in ("cocktails", "parkour", "zzzzzzzz", "world zzzz", "c++", "x" * 200):
        assert split(name) == name


def test_topics_are_transitive():
    assert {"basketball", "sports"} <= set(topics("nba"))
    assert topics("no such forum") == ()


def test_keyword_labels_come_from_their_text_and_batch_by_subject(labelled):
    documents = [Document(text, (name,)) for text, name in labelled(300)]
    corpus = keyword_corpus(Data(file="x", texts=100), documents, seed=0)
    assert corpus.ordered
    assert len(corpus.positives) == 100
    for document, label in zip(corpus.documents, corpus.positives, strict=True):
        assert set(label.split()) - {"this", "my"} <= set(document.categories)


def test_tones_come_in_equal_numbers_with_the_teachers_scores(write_recipe, tiny_model):
    data = f'labels = "tones"\ntexts = {2 * len(TONES)}'
    model = tiny_model("dual", "bert")
    teacher = Teacher(lambda: model.engine.runtime, model.calibration, "tiny")
    (corpus,), counts = read_corpora(read_recipe(write_recipe(data=data, teacher="x")), teacher)
    assert set(collections.Counter(corpus.positives).values()) == {2}
    fits = corpus.soft_targets(range(len(TONES)), TONES)
    assert (np.diag(fits) == fits.max(axis=0)).all()
    assert not counts


def test_a_plural_category_gives_its_kinds(real_data, monkeypatch):
    monkeypatch.setenv("NATCAT_DATA", str(real_data))
    kinds = broadener(load_wordnet())
    assert kinds("villages in poland")[:2] == ("village", "community")
    assert kinds("history of poland") == ()


def test_kinds_do_not_depend_on_the_order_that_wordnet_gives(real_data, monkeypatch):
    """It changes between processes, and a resumed run would then refuse its own checkpoint."""
    monkeypatch.setenv("NATCAT_DATA", str(real_data))
    wordnet, names = load_wordnet(), ["dogs", "golfers", "buses", "actors", "guitars"]
    expected = list(map(broadener(wordnet), names))
    synset = type(wordnet.synset("dog.n.01"))
    hypernyms = synset.hypernyms
    monkeypatch.setattr(synset, "hypernyms", lambda sense: hypernyms(sense)[::-1])
    assert list(map(broadener(wordnet), names)) == expected
    assert expected[0][:2] == ("dog", "canine")


def test_the_authors_sample_gives_its_own_negatives(real_data, monkeypatch, tiny_model):
    monkeypatch.setenv("NATCAT_DATA", str(real_data))
    data = Data(dataset="natcat/reddit", texts=8, negatives="given")
    documents = read_documents(data, seed=1)
    assert len(documents) > 99_900
    network = tiny_model("one_pass", "roberta").engine.network
    sampler = Sampler([draw_corpus(data, documents, None, 1)], network, Training(batch_size=8))
    first = documents[sampler.plan[0][1][0]]
    labels = [list(ids[ids != PAD]) for ids in sampler.batch_at(0).label_ids[0]]
    assert labels[:3] == network.label_ids([*first.categories, *first.negatives[:2]])

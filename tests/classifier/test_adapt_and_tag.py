import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import tiny_models

from natcat_tf import zoo
from natcat_tf.classifiers.tagging import Reranker
from natcat_tf.models.dual_encoder import DualEncoderEngine

LABELS = ["sports", "business", "film"]
TEXTS = [f"{line} {number}" for number in range(12) for line in tiny_models.CORPUS[:3]]
TARGETS = ["business", "sports", "film"] * 12


@pytest.mark.parametrize("kind", ["dual", "one_pass"])
def test_an_adapted_classifier_is_saved_whole_and_leaves_the_model_alone(
    tiny_model, tmp_path, kind
):
    model = tiny_model(kind, "bert")
    before = model.score(TEXTS, LABELS)
    adapted = model.adapt([*TEXTS, None], LABELS, targets=[*TARGETS, "film"], threshold=0.01)
    adapted.save(tmp_path / "adapted")
    loaded = zoo.load(tmp_path / "adapted")
    assert (loaded.labels, loaded.settings.threshold) == (LABELS, 0.01)
    assert np.abs(adapted.score(TEXTS) - before).max() > 0.1
    np.testing.assert_allclose(loaded.score(TEXTS), adapted.score(TEXTS), atol=1e-4)
    np.testing.assert_array_equal(model.score(TEXTS, LABELS), before)


def test_targets_go_to_their_labels_in_any_order(tiny_model):
    for labels in (LABELS, LABELS[::-1]):
        adapted = tiny_model("dual", "bert").adapt(TEXTS, labels, targets=TARGETS)
        assert [prediction.label for prediction in adapted.classify(TEXTS)] == TARGETS


@pytest.mark.parametrize("multi_label", [False, True])
def test_every_form_of_texts_and_targets_teaches_the_same(tiny_model, multi_label):
    def taught(texts, targets):
        model = tiny_model("dual", "bert")
        return model.adapt(texts, LABELS, targets=targets, multi_label=multi_label).score(texts)

    texts, names = [*TEXTS, "oil", None], [*TARGETS, None, None]
    one_hot = np.array([[name == each for each in LABELS] for name in names], float)
    one_hot[-2:] = np.nan
    lists = [name and [name] for name in names]
    expected = taught(texts, names)
    for form in [
        (texts, one_hot),
        (texts, pd.DataFrame(one_hot, columns=LABELS)[sorted(LABELS)]),
        (pa.array(texts), pa.array(lists)),
        (pa.chunked_array([texts]), pa.array(names).dictionary_encode()),
        (pl.Series(texts), pl.Series(names, dtype=pl.Categorical)),
        (pl.Series(texts), pl.Series(lists)),
    ]:
        np.testing.assert_allclose(taught(*form), expected, atol=1e-3)


@pytest.mark.parametrize(
    ("texts", "targets", "cause"),
    [
        (["", None], None, "not blank"),
        ([], None, "not blank"),
        (["a", "b"], ["sports"], "each of the 2 texts"),
        (["a", "b"], ["sports", "cooking"], "row 1"),
        (["a", "b"], np.eye(2), "a column for each of the 3 labels"),
        (["a", "b"], np.array([[1, 0, 0], [0, 1, 1]]), "row 1.*multi_label"),
        (["a", "b"], np.full((2, 3), 1 / 3), "zeros and a one in row 0"),
    ],
)
def test_adapting_on_bad_input_names_the_cause(tiny_model, texts, targets, cause):
    with pytest.raises(ValueError, match=cause):
        tiny_model("dual", "bert").adapt(texts, LABELS, targets=targets)


def test_tags_are_the_best_scoring_categories(tiny_model):
    model = tiny_model("dual", "bert")
    tags, blank = model.tag([TEXTS[0], " "], top_k=3)
    ranked = model.classify(TEXTS[0], tiny_models.CATEGORIES).scores
    assert list(tags) == list(ranked)[:3]
    assert list(tags.values()) == sorted(tags.values(), reverse=True)
    assert blank == {}
    assert len(model.tag(TEXTS[0], top_k=1000)) == len(tiny_models.CATEGORIES)


def test_the_index_of_categories_is_built_once(tiny_model, tiny_model_dir, monkeypatch):
    expected = tiny_model("dual", "bert").tag(TEXTS[0])
    monkeypatch.delattr(DualEncoderEngine, "label_vectors")
    assert zoo.load(tiny_model_dir).tag(TEXTS[0]) == pytest.approx(expected, abs=1e-5)


def test_a_scorer_reranks_what_is_retrieved(tiny_model):
    scorer = tiny_model("one_pass", "bert")
    (tags,) = Reranker(tiny_model("dual", "bert").tagger, scorer.score).tag(iter(TEXTS[:1]), 3)
    ranked = scorer.classify(TEXTS[0], tiny_models.CATEGORIES, multi_label=True).scores
    assert list(tags) == list(ranked)[:3] != list(tiny_model("dual", "bert").tag(TEXTS[0], top_k=3))
    assert tags == pytest.approx({name: ranked[name] for name in tags}, abs=1e-4)
    with pytest.raises(ValueError, match="categories to tag with"):
        scorer.tag(TEXTS[0])

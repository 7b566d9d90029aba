from pathlib import Path

import numpy as np
import pytest

from natcat_tf import evaluation
from natcat_tf.reproduction import grid, half_seen
from natcat_tf.reproduction.runs import Runs
from natcat_tf.reproduction.scale import read_scale
from natcat_tf.reproduction.supervised import CrossValidated
from natcat_tf.training.documents import read_documents
from natcat_tf.training.recipe import Data, read_recipe

BOTH = ("train_v0", "train_v1")


def categories(dataset, **options):
    documents = read_documents(Data(dataset=f"cateval/{dataset}", **options), seed=0)
    return {document.text: set(document.categories) for document in documents}


def test_train_splits_are_merged_and_lose_the_test_texts(sample_data):
    assert categories("situation", splits=BOTH) == {
        "a bank": {"water supply", "evacuation"},
        "my friend": {"search rescue"},
    }
    kept = categories("situation", splits=BOTH, keep_test_texts=True)
    assert kept["a loss"] == {"medical assistance", "food supply"}


def test_cross_validation_never_scores_a_text_with_a_model_that_saw_it(sample_data):
    class Remembers:
        def __init__(self, fold):
            options = {"splits": ("test",), "keep_test_texts": True, "without_fold": (fold, 3)}
            self.seen, self.fingerprint = categories("comment", **options), str(fold)

        def score(self, texts, labels):
            return [[1 if text in self.seen else -1] * len(labels) for text in texts]

    models = [Remembers(fold) for fold in (1, 2, 3)]
    texts = [f"the coach {number}" for number in range(40)]
    assert sum(len(model.seen) for model in models) == 80
    assert (CrossValidated(models).score(texts, ["a", "b"]) == -1).all()


def test_each_half_is_scored_apart_while_all_labels_compete(monkeypatch):
    monkeypatch.setitem(half_seen.SEEN_IN_V0, "task", (0,))
    labels, answers = ["a", "b", "none"], ["a", "a", "b", "none"]
    logits = np.array([[2, 1, 0], [1, 2, 0], [-1, 1, 0], [-1, -1, -5]], float)

    def halves(version, **options):
        task = evaluation.Task.from_answers("task", list("wxyz"), labels, answers, **options)
        return list(half_seen.halves(evaluation.TaskResult(task, logits), version).values())

    assert halves("v0") == [0.5, 0.5]
    assert halves("v0", none_label="none") == pytest.approx([2 / 3, (2 / 3 + 1) / 2])
    assert halves("v1", none_label="none") == pytest.approx([2 / 3, (2 * 2 / 3 + 1) / 3])


@pytest.mark.parametrize("name", ["emotion", "situation"])
def test_the_seen_labels_are_those_of_the_official_train_files(real_data, monkeypatch, name):
    monkeypatch.setenv("NATCAT_DATA", str(real_data))
    (task,) = evaluation.cateval_tasks([name], sample=1)
    for version in half_seen.VERSIONS:
        found = set().union(*categories(name, splits=(f"train_{version}",)).values())
        assert found == set(half_seen.seen_labels(task, version))


def test_the_papers_scale_changes_nothing_and_the_small_one_fits_every_recipe():
    paper = Runs(Path(), read_scale("paper", "grid"))
    cells = grid.cells(paper, grid.SIZES)
    assert len(cells) == 14
    assert cells["roberta-base, reddit, 100,000"] == read_recipe("paper-roberta-reddit")
    examples = {
        "grid": "paper-bert-all",
        "gpt2": "paper-gpt2-medium-about",
        "half-seen": "paper-half-seen",
        "supervised": "paper-supervised-comment",
    }
    for experiment, name in examples.items():
        recipe = Runs(Path(), read_scale("small", experiment)).recipe(name)
        assert recipe.training.lora_rank and recipe.data[0].texts <= 3000

import csv
import hashlib
import re
from collections import Counter

import pytest
import tensorflow_datasets as tfds

import tfds_builders
from natcat_tf import evaluation
from natcat_tf.evaluation.tuning import ReservedTexts


@pytest.fixture(scope="module", autouse=True)
def private_datasets(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        folder = str(tmp_path_factory.mktemp("tfds"))
        patch.setenv("TFDS_DATA_DIR", folder)
        patch.setattr(tfds.core.constants, "DATA_DIR", folder)
        yield


@pytest.fixture(scope="module")
def whole(real_data):
    return evaluation.cateval_tasks(full=True, source=real_data)


def plain(text):
    return "".join(filter(str.isalnum, text.casefold()))


def read_csv(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


def test_reserved_texts_match_however_they_are_written():
    reserved = ReservedTexts(["Oil rises: It's up, again!", "Café"])
    assert "oil rises it 's up again" in reserved
    assert " IT'S UP AGAIN " in reserved
    assert "CAFÉ." in reserved
    assert "Oil rises: it's down again" not in reserved


def test_missing_data_is_left_out_and_the_mean_is_not_called_cateval(tmp_path, overlap):
    folder = tmp_path / "cateval" / "sst2"
    folder.mkdir(parents=True)
    (folder / "stsa.binary.test").write_text("0 so negative\n1 so positive\n")
    (folder / "stsa.binary.dev").write_text("0 So, negative!\n")
    (folder / "stsa.binary.train").write_text(f"1 {'long ' * 200}\n")

    suite = evaluation.cateval_tasks(["sst2", "agnews"], source=tmp_path)
    result = evaluation.evaluate(overlap(), suite)
    text = evaluation.summary_text([result])
    assert (result.mean, suite.mean_name) == (1, "mean")
    assert re.search(r"sst2 +2\* ", text)
    assert "Left out agnews" in text

    (task,) = evaluation.tuning_tasks(source=tmp_path)
    assert task.texts == [" ".join(["long"] * 150)]


def test_the_standard_sample_is_the_first_thousand_by_hash(real_data, whole):
    suite = evaluation.cateval_tasks(source=real_data)
    assert (suite.mean_name, list(suite.left_out)) == ("CatEval-10", ["nytimes"])
    for sample, task in zip(suite, whole, strict=True):
        by_hash = sorted(task.texts, key=lambda text: hashlib.sha256(text.encode()).hexdigest())
        assert sample.texts == by_hash[:1000]
        assert (sample.gold == task.gold[:1000]).all()
        assert sample.available == len(task.texts)


def test_word_overlap_beats_chance_on_real_posts(real_data, overlap, tmp_path):
    suite = evaluation.cateval_tasks(["20newsgroups", "emotion", "situation"], source=real_data)
    result = evaluation.evaluate(overlap(), suite)
    evaluation.write_html([result], tmp_path / "report.html")
    assert result.tasks["20newsgroups"].interval[0] > 3 / 20
    assert list(result.averages) == ["topical", "sentiment", "multi-label", "mean"]
    assert (tmp_path / "report.html").read_text().count("Confusion matrix") == 3


def test_no_tuning_text_is_in_a_test_split(real_data, whole):
    texts = [text for task in whole for text in task.texts]
    texts += [row[0] for row in read_csv(real_data / "tuning" / "clinc150.csv")]
    for task in ("agnews", "dbpedia", "amazon2"):  # Without their titles too.
        texts += [row[-1] for row in read_csv(real_data / "cateval" / task / "test.csv")]
    for path in (real_data / "reuters").glob("*-test-*"):
        texts += [line.partition("\t")[2] for line in path.read_text().splitlines()]
    reserved = set(map(plain, texts))

    # The files do overlap, so there is something to drop.
    train = tfds_builders.read("cateval/emotion", "train_v0", real_data)
    assert any(plain(row["text"]) in reserved for row in train)
    # So large that it holds every row that any size could draw.
    suite = evaluation.tuning_tasks(size=1000, source=real_data)
    assert len(suite) == 10
    assert not [text for task in suite for text in task.texts if plain(text) in reserved]


def test_intents_keep_tuning_examples_and_reporting_apart(real_data):
    (report,) = evaluation.intent_tasks(source=real_data)
    (tuning,) = evaluation.intent_tasks(tuning=True, source=real_data)
    (reseeded,) = evaluation.intent_tasks(seed=1, source=real_data)
    assert report.gold.shape == (3000, 150)
    assert len(report.out_of_scope) == len(tuning.out_of_scope) == 500
    assert Counter(report.examples.values()) == dict.fromkeys(report.labels, 8)
    assert reseeded.examples != report.examples
    assert not set(tuning.texts) & set(tuning.examples)
    seen = [*tuning.texts, *tuning.out_of_scope, *report.examples]
    assert not set(map(plain, seen)) & set(map(plain, [*report.texts, *report.out_of_scope]))

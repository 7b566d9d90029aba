"""Going on from a fixed classifier: encode, review, adapt, calibrate, audit and discover."""

import pickle
import time

import numpy as np
import pytest
import tiny_models

from natcat_tf import zoo
from natcat_tf.models.dual_encoder import DualEncoderEngine
from natcat_tf.runtime import feature_cache
from natcat_tf.storage.arrays import encode_arrays
from natcat_tf.storage.names import LESSONS
from natcat_tf.storage.saving import save

LABELS = ["sports", "business"]
TEXTS = [f"{line} {number}" for number in range(40) for line in tiny_models.CORPUS[:2]]
ANSWERS = ["business", "sports"] * 40
FILMS = [f"{tiny_models.CORPUS[4]} {number}" for number in range(10)]


@pytest.fixture
def model(tiny_model):
    return tiny_model("dual", "bert")


@pytest.fixture
def teams(model):
    return model.adapt(TEXTS, LABELS, targets=ANSWERS[:20] + [None] * 60)


@pytest.fixture
def read(monkeypatch):
    """The texts that a dual encoder has been asked to read."""
    texts, features = [], DualEncoderEngine.features

    def noting(engine, chunk, bar=None):
        texts.extend(chunk)
        return features(engine, chunk, bar)

    monkeypatch.setattr(DualEncoderEngine, "features", noting)
    return texts


def labels_of(classifier, texts):
    return [prediction.label for prediction in classifier.classify(texts)]


@pytest.mark.parametrize("kind", ["dual", "one_pass"])
def test_every_step_runs_and_is_saved(tiny_model, tmp_path, kind):
    fixed = tiny_model(kind, "bert").with_labels(LABELS)
    rows = fixed.review([None, *TEXTS], n=6)
    answers = [ANSWERS[row - 1] if row in rows else None for row in range(81)]
    fixed.adapt([None, *TEXTS], targets=answers).save(tmp_path / "teams")
    loaded = zoo.load(tmp_path / "teams")
    loaded.adapt(FILMS, targets=["film"] * 10).save(tmp_path / "teams")
    assert np.flatnonzero(loaded.was_taught([None, *TEXTS])).tolist() == sorted(rows)
    wider = pickle.loads(pickle.dumps(zoo.load(tmp_path / "teams")))
    assert wider.labels == [*LABELS, "film"]
    assert wider.was_taught(TEXTS + FILMS).sum() == 16
    assert len(wider.review(TEXTS + FILMS, n=1_000)) == 74


def test_a_new_label_is_learnt_and_the_old_ones_stay(teams):
    wider = teams.adapt(FILMS, {"cinema": "film"}, targets=["cinema"] * 10)
    assert labels_of(wider, TEXTS[:20] + FILMS) == ANSWERS[:20] + ["cinema"] * 10
    assert np.mean(np.equal(labels_of(wider, TEXTS[20:]), ANSWERS[20:])) > 0.9
    assert wider.settings.labels["cinema"] == "film"


def test_one_correction_sticks(teams):
    other = ({*LABELS} - {teams.classify(FILMS[0]).label}).pop()
    mended = teams.adapt(FILMS[:1], targets=[other])
    assert labels_of(mended, [FILMS[0], *TEXTS]) == [other, *ANSWERS]


def test_texts_alone_never_undo_what_was_taught(teams, tmp_path):
    assert teams.adapt(TEXTS * 2 + FILMS) is teams
    older = teams.to_stored()
    del older.manifest.checksums[LESSONS], older.files[LESSONS]  # As earlier releases saved it.
    save(older, tmp_path / "old")
    going_on = zoo.load(tmp_path / "old").adapt(TEXTS + FILMS)
    np.testing.assert_array_equal(going_on.head.weights, teams.head.weights)


@pytest.mark.parametrize(
    ("labels", "target", "cause"),
    [
        (None, "Sports", "Did you mean 'sports'"),
        (None, "busines", "Did you mean 'business'"),
        (["film"], "cooking", "row 0"),
        ({"sports": "football"}, None, "keep its words"),
        (None, LABELS, "multi_label"),
        (None, 1, "label's name"),
    ],
)
def test_a_slip_makes_no_new_label(teams, labels, target, cause):
    with pytest.raises(ValueError, match=cause):
        teams.adapt(FILMS[:1], labels, targets=[target])


def test_a_taught_text_is_known_after_a_spreadsheet_has_had_it(teams):
    changed = [f"'{TEXTS[0].upper()}\r\n", TEXTS[1].replace(" ", "  "), TEXTS[30], None]
    assert teams.was_taught(changed).tolist() == [True, True, False, False]


def test_a_guarantee_is_saved_and_ends_when_the_classifier_changes(teams, tmp_path, caplog):
    teams.calibrate(TEXTS, ANSWERS, accuracy=0.9).save(tmp_path / "sure")
    sure = zoo.load(tmp_path / "sure")
    assert (sure.guarantee.accuracy, sure.guarantee.answers, sure.guarantee.taught) == (0.9, 60, 20)
    kept = [label is not None for label in labels_of(sure, TEXTS[20:])]
    assert sure.min_score > 0.5 and np.mean(kept) == pytest.approx(sure.guarantee.kept, abs=0.02)
    assert sure.with_options(multi_label=False).guarantee == sure.guarantee
    assert sure.with_options(min_score=0.1).guarantee is None
    changed = sure.adapt(TEXTS, targets=ANSWERS)
    assert (changed.guarantee, changed.min_score) == (None, sure.min_score)
    assert "Calibrate again" in caplog.text
    with pytest.raises(ValueError, match="Received 0, besides 80 that it was taught"):
        changed.calibrate(TEXTS, ANSWERS)
    with pytest.raises(ValueError, match="between 0 and 1"):
        teams.calibrate(TEXTS, ANSWERS, accuracy=95)


def test_a_suspect_is_a_position_with_the_label_that_it_would_give(teams):
    answers = [*ANSWERS[:5], "business", *ANSWERS[6:]]
    (suspect,) = pickle.loads(pickle.dumps(teams.audit([*TEXTS, ""], [*answers, "sports"])))
    assert (suspect, answers[suspect], suspect.label) == (5, "business", "sports")


def test_encoded_texts_are_not_read_again(model, read):
    pile = model.encode([*TEXTS, None])
    read.clear()
    teams = model.adapt(pile, LABELS, targets=ANSWERS[:20] + [None] * 61)
    teams.review(pile), teams.audit(pile, [*ANSWERS, None]), model.discover(pile)
    scores = teams.calibrate(pile, [*ANSWERS, None], accuracy=0.9).score(pile)
    assert read == []
    np.testing.assert_allclose(scores, teams.score([*TEXTS, None]), atol=1e-4)


def test_a_scorer_reads_encoded_texts_again_for_other_labels(tiny_model, model):
    scorer = tiny_model("one_pass", "bert")
    for pile in (model.encode(TEXTS[:3]), scorer.with_labels(LABELS).encode(TEXTS[:3])):
        np.testing.assert_array_equal(
            scorer.score(pile, ["film", "bank"]), scorer.score(TEXTS[:3], ["film", "bank"])
        )


def test_the_disk_keeps_encoded_texts_privately_for_a_week(model, read, tmp_path, monkeypatch):
    monkeypatch.setenv("NATCAT_CACHE", str(tmp_path))
    fixed = model.with_labels(LABELS)
    plain = fixed.encode([*TEXTS, ""])
    assert list(tmp_path.glob("texts/*")) == []
    fixed.encode([*TEXTS, ""], cache=True)
    read.clear()
    again = fixed.encode([*TEXTS, "", "film"], cache=True)
    assert read == ["film"]
    for kept, expected in zip(again.features, plain.features, strict=True):
        np.testing.assert_array_equal(kept[:-1], expected)
    assert b"football" not in (tmp_path / "texts/features.sqlite").read_bytes()
    assert (tmp_path / "texts").stat().st_mode & 0o077 == 0

    later = time.time() + feature_cache.KEPT_SECONDS + 1
    monkeypatch.setattr(time, "time", lambda: later)
    fixed.encode(TEXTS[:1], cache=True)
    assert read == ["film", TEXTS[0]]


def test_a_damaged_cache_stops_nothing(model, tmp_path, monkeypatch, caplog):
    monkeypatch.setenv("NATCAT_CACHE", str(tmp_path))
    (tmp_path / "texts").mkdir()
    (tmp_path / "texts/features.sqlite").write_text("not a database" * 100)
    np.testing.assert_array_equal(
        model.encode(TEXTS, cache=True).features.values, model.embed(TEXTS)
    )
    assert "without the cache" in caplog.text


def test_damaged_lessons_are_named(teams, tmp_path):
    stored = teams.to_stored()
    arrays = stored.arrays(LESSONS) | {"offered": np.array([7])}
    save(stored.with_files({LESSONS: encode_arrays(arrays)}), tmp_path / "teams")
    with pytest.raises(ValueError, match=f"{LESSONS} is damaged"):
        zoo.load(tmp_path / "teams").review(TEXTS)


def test_topics_share_out_the_texts_and_can_be_labels(model):
    texts = [None, *TEXTS, *FILMS]
    topics = model.discover(texts, n_labels=3)
    assert {tuple(sorted(topic.rows)) for topic in topics} == {
        tuple(range(1, 81, 2)),
        tuple(range(2, 81, 2)),
        tuple(range(81, 91)),
    }
    assert [topic.share for topic in topics] == [40 / 90, 40 / 90, 10 / 90]
    assert len(model.adapt(texts, [topic.label for topic in topics]).labels) == 3


def test_given_labels_it_looks_only_at_what_fits_none(model):
    targets = [*ANSWERS, *[[]] * 5, *[None] * 5]
    teams = model.adapt(TEXTS + FILMS, LABELS, targets=targets, multi_label=True)
    (topic,) = teams.discover(TEXTS + FILMS, n_labels=1)
    assert (sorted(topic.rows), topic.share) == ([*range(80, 90)], 10 / 90)
    assert teams.discover(TEXTS) == []

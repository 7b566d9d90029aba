"""What a cascade does beyond what every kind does."""

import copy
import json
import runpy
from pathlib import Path

import msgspec
import numpy as np
import pytest
import tiny_models

from natcat_tf import evaluation, zoo
from natcat_tf.classifiers.classifier import open_classifier
from natcat_tf.models.cascade import CascadeConfig, Line
from natcat_tf.server.rest.signatures import DEFAULT, signatures_of
from natcat_tf.storage.manifest import Manifest
from natcat_tf.storage.stored_model import StoredModel

LABELS = ["sports", "oil prices", "film", "a new computer chip", "bank"]
TEXTS = [*tiny_models.CORPUS[:5], "the coach praised the players " * 60, "no", "phone software"]
CONFIG = CascadeConfig(
    hypothesis="news: {}.",
    labels_read=2,
    fast_weight=0.7,
    reader_weight=1.3,
    bias=0.2,
    unread=Line(slope=0.9, bias=-3.0),
    settled=Line(slope=1.1, bias=0.5),
)
serve = runpy.run_path(str(Path(__file__).parents[1] / "export/session_client.py"))["load"]


def cascade_of(config, *members):
    manifest = Manifest(name="both", network=config, backbone=None, members=len(members))
    return open_classifier(StoredModel(Path("both"), manifest, {}, [m.stored for m in members]))


@pytest.fixture(scope="module")
def fast(tiny_model):
    return tiny_model("dual", "bert")


@pytest.fixture(scope="module")
def model(fast, tiny_reader):
    """It is sure of half of the texts, and half of all labels reach its floor."""
    logits = fast.score(TEXTS, LABELS)
    lead = float(np.median(np.diff(np.sort(logits))[:, -1]))
    config = copy.replace(CONFIG, sure_lead=lead, floor=float(np.median(logits)))
    return cascade_of(config, fast, tiny_reader)


@pytest.fixture(scope="module")
def logits(fast, tiny_reader):
    """The fast model's, and those of labels that are read."""
    alone = fast.score(TEXTS, LABELS)
    read = tiny_reader.score(TEXTS, {label: f"news: {label}." for label in LABELS})
    return alone, 0.7 * alone + 1.3 * read + 0.2


def assert_close(found, expected):
    np.testing.assert_allclose(found, expected, atol=1e-3, rtol=0)


def test_it_reads_the_best_labels_unless_it_is_sure(model, logits, monkeypatch):
    alone, read = logits
    expected = 0.9 * alone - 3
    for row, order in enumerate(np.argsort(-alone)):
        if alone[row, order[0]] - alone[row, order[1]] >= model.engine.config.sure_lead:
            expected[row] = 1.1 * alone[row] + 0.5
        else:
            expected[row, order[:2]] = read[row, order[:2]]
    asked, pair_logits = [], model.engine.reader.pair_logits
    monkeypatch.setattr(
        model.engine.reader, "pair_logits", lambda a, b: asked.extend(a) or pair_logits(a, b)
    )
    assert_close(model.score([*TEXTS, " "], LABELS)[:-1], expected)
    assert len(asked) == 2 * len(TEXTS) // 2
    assert_close(model.score(TEXTS, LABELS[::-1]), expected[:, ::-1])
    assert_close(model.score(TEXTS, LABELS[:1]), read[:, :1])


def test_in_multi_label_mode_it_reads_every_label_above_the_floor(model, logits, tmp_path):
    alone, read = logits
    expected = np.where(alone >= model.engine.config.floor, read, 0.9 * alone - 3)
    competing = model.with_labels(LABELS)
    several = competing.with_options(multi_label=True)
    assert_close(several.score(competing.encode(TEXTS)), expected)
    several.save(tmp_path / "saved")
    assert_close((again := zoo.load(tmp_path / "saved")).score(TEXTS), expected)
    assert_close(again.with_options(multi_label=False).score(TEXTS), competing.score(TEXTS))
    task = evaluation.Task("tags", TEXTS, LABELS, expected > expected.mean(), "multi_label_f1")
    assert_close(evaluation.evaluate(model, [task]).tasks["tags"].logits, expected)


def test_int8_scores_do_not_depend_on_the_batch(model):
    rounded = open_classifier(model.stored.with_precision("int8")).with_labels(LABELS)
    together = rounded.score(TEXTS)
    rounded.engine.forget()
    np.testing.assert_allclose([rounded.score(text)[0] for text in TEXTS], together, atol=1e-5)


def test_it_adapts_and_takes_further_labels(model):
    texts = [f"{text} {number}" for text in tiny_models.CORPUS[:2] for number in range(12)]
    answers = ["film"] * 12 + ["bank"] * 12
    taught = model.adapt(texts, LABELS, targets=answers).adapt(texts, ["refund"])
    assert taught.labels == [*LABELS, "refund"]
    before, after = (
        np.mean([p.scores[answer] for p, answer in zip(each.classify(texts), answers, strict=True)])
        for each in (model.with_labels(taught.labels), taught)
    )
    assert after > before + 0.1


@pytest.mark.slow
def test_an_export_with_labels_open_and_natcat_serve_give_its_scores(model, tmp_path):
    served, sets = serve(model.export(tmp_path / "open")), [LABELS] * 6 + [LABELS[:1], LABELS[2:]]
    lines = ["\n".join(labels) for labels in sets]
    outputs = served(text=TEXTS, labels=lines)
    rows = [{"text": text, "labels": own} for text, own in zip(TEXTS, lines, strict=True)]
    answers = signatures_of(model)[DEFAULT].answer(rows)
    for row, prediction in enumerate(model.classify(TEXTS, sets)):
        assert_close(json.loads(outputs["scores"][row]), [prediction.scores[n] for n in sets[row]])
        name = "independent_scores"
        assert_close(json.loads(outputs[name][row]), json.loads(answers[row][name]))
    assert list(served(text=[""], labels=lines[:1])["label"]) == [b""]  # Nothing at all is read.


def test_mistakes_name_their_cause(fast):
    with pytest.raises(ValueError, match="the second a binary scorer"):
        cascade_of(CONFIG, fast, fast)
    for hypothesis in ("no place for the label", "{} and {}"):
        with pytest.raises(msgspec.ValidationError, match="hypothesis"):
            msgspec.convert({"kind": "cascade", "hypothesis": hypothesis}, CascadeConfig)

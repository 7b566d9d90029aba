"""An export answers as Python does, whatever else shares the batch."""

import json
import random

import numpy as np
import pytest
import tiny_models

FIXED, OPEN = ["fixed-pair", "fixed-adapted"], ["open-dual", "open-one-pass"]
LONG = "oil " * 8_001


def run_merged(predict, requests):
    """Each caller's share of one batch.

    The server fills a batch to an allowed size with copies of the last caller's first row. Its
    other padding is for dimensions after the first, which no input has.
    """
    merged = {}
    for name in requests[0]:
        tensors = [np.array(request[name], object) for request in requests]
        assert {tensor.ndim for tensor in tensors} == {1}
        merged[name] = np.concatenate([*tensors, tensors[-1][:1], tensors[-1][:1]])
    outputs = predict(**merged)
    assert {len(column) for column in outputs.values()} == {len(merged["text"])}
    ends = np.cumsum([0, *(len(request["text"]) for request in requests)])
    return [
        {name: column[ends[i] : ends[i + 1]] for name, column in outputs.items()}
        for i in range(len(requests))
    ]


@pytest.mark.parametrize("name", FIXED)
def test_fixed_labels_in_a_merged_batch(name, exported, awkward_texts, assert_matches):
    export = exported(name)
    callers = [tiny_models.CORPUS, awkward_texts, [LONG], [""], ["😀" * 2_000_000]]
    answers = run_merged(export.predict, [{"text": texts} for texts in callers])
    for texts, outputs in zip(callers, answers, strict=True):
        assert_matches(outputs, export.model, texts)
    assert ("passes" in answers[0]) == export.model.settings.multi_label
    assert answers[2]["truncated"][0]


def test_a_threshold_leaves_some_labels_empty(exported):
    outputs = exported("fixed-adapted").predict(text=tiny_models.CORPUS[:6])
    assert list(outputs["label"]).count(b"") == 3
    assert outputs["scores"].sum(axis=1) == pytest.approx([1] * 6, abs=1e-5)


def test_min_score_leaves_some_labels_empty(exported):
    export = exported("fixed-pair")
    outputs = export.predict(text=tiny_models.CORPUS[:6])
    assert list(outputs["label"]).count(b"") == 3
    assert ((outputs["label"] != b"") == (outputs["score"] >= export.model.min_score)).all()


def test_the_labels_can_be_read_in_rows(exported):
    export = exported("fixed-pair")
    rows = export.predict("labels", text=["", ""])["labels"]
    assert [[name.decode() for name in row] for row in rows] == [export.model.labels] * 2


@pytest.mark.parametrize("name", OPEN)
def test_callers_with_different_labels_share_a_batch(name, exported, awkward_texts, assert_matches):
    export = exported(name)
    callers = [
        (tiny_models.CORPUS, ["sports", "business"]),
        (awkward_texts, ["OilPrices", "card_arrival", 'Café, "film"']),
        (["the team won"], ["sports"]),
        (["a new phone", LONG], [f"news {number}" for number in range(40)]),
        (["the bank"], ["business", "sports"]),
    ]
    requests = [{"text": t, "labels": ["\n".join(labels)] * len(t)} for t, labels in callers]
    for (texts, labels), outputs in zip(callers, run_merged(export.predict, requests), strict=True):
        assert_matches(outputs, export.model.with_labels(labels), texts)
        assert not any(outputs["error"])
        independent = export.model.classify(texts[0], labels, multi_label=True).scores
        expected = [independent.get(label, 0) for label in labels]
        assert json.loads(outputs["independent_scores"][0]) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("name", OPEN)
def test_bad_labels_fail_only_their_own_row(name, exported, assert_matches):
    export = exported(name)
    bad = {
        "": "Received: 0",
        "\n \r\n": "Received: 0",
        "sports\nfilm\nsports": "each label once",
        "card_arrival\nCardArrival": "Received: CardArrival",
        "sports\n___": "words that the model knows",
        "sports\n" + "oil " * 300: "200 tokens",
        "sports\noil " + "x" * 2_000: "2,000 characters",
        "\n".join(map(str, range(1_001))): "Received: 1001",
        "oil\n" * 1_000_000: "characters of labels",
    }
    if name == "open-dual":
        bad[b"sports\n\xff"] = bad["sports\n😀"] = "words that the model knows"
    untidy = "\r\n sports \r\n\r\nbusiness\n"
    requests = [{"text": ["oil prices"], "labels": [labels]} for labels in [untidy, *bad]]
    good, *refused = run_merged(export.predict, requests)
    assert_matches(good, export.model.with_labels(["sports", "business"]), ["oil prices"])
    for outputs, message in zip(refused, bad.values(), strict=True):
        assert message in outputs["error"][0].decode()
        assert [outputs[key][0] for key in ("label", "score", "scores")] == [b"", 0, b"[]"]


@pytest.mark.parametrize("name", FIXED + OPEN)
def test_any_row_gets_the_answer_that_it_gets_alone(name, exported):
    rng, predict = random.Random(0), exported(name).predict
    parts = [b"oil", b"Film", b" ", b"\n", b"\n", b"\r", b"\0", b"_", b"\xff", b"\xe2\x82", b"'s"]
    parts += [part.encode() for part in ("Σ", "\u0301", "\u200b", "😀", "日", "bank " * 260)]
    keys = ["text", "labels"] if name in OPEN else ["text"]
    for _ in range(15):
        requests = [
            {key: [b"".join(rng.choices(parts, k=rng.randrange(6)))] for key in keys}
            for _ in range(rng.randrange(2, 8))
        ]
        for request, merged in zip(requests, run_merged(predict, requests), strict=True):
            (alone,) = run_merged(predict, [request])
            assert merged["score"] == pytest.approx(alone["score"], abs=1e-4), request
            for key in {"label", "truncated", "error"} & set(alone):
                assert merged[key] == alone[key], request


@pytest.mark.parametrize("name", FIXED + OPEN)
@pytest.mark.parametrize("rows", [0, 1])
def test_a_batch_with_nothing_to_read(name, rows, exported):
    for labels in "", "sports":
        others = {"labels": [labels] * rows} if name in OPEN else {}
        assert list(exported(name).predict(text=[""] * rows, **others)["label"]) == [b""] * rows

"""What docs/keras.md says that fine-tuning gains. Run with -s for the figures."""

import collections
import json
import tempfile

import numpy as np
import pytest
import scipy.special

from natcat_tf import zoo

ANSWERS_A_LABEL, TESTED, COMPARED = 16, 300, 40


def read(path, labels):
    rows = map(json.loads, path.read_text(encoding="utf-8").splitlines())
    return [(row["text"], labels.index(row["labels"][0])) for row in rows]


@pytest.mark.slow
def test_sixteen_answers_a_label_lift_roberta_by_fifteen_points(real_data):
    import keras
    import tensorflow as tf

    task = real_data / "suites/tuning/stackoverflow"
    labels = json.loads((task / "task.json").read_bytes())["labels"]
    seen, taught = collections.Counter(), []
    for text, number in read(task / "train.jsonl", labels):
        seen[number] += 1
        taught += [(text, number)] * (seen[number] <= ANSWERS_A_LABEL)
    assert len(taught) == ANSWERS_A_LABEL * len(labels)
    texts, classes = map(list, zip(*read(task / "test.jsonl", labels)[:TESTED], strict=True))
    start = zoo.load("roberta-natcat/1").with_labels(labels)
    before = np.mean(start.score(texts).argmax(axis=1) == classes)
    print(f"\nAccuracy before: {before:.1%}")

    dataset = tf.data.Dataset.from_tensor_slices(tuple(map(list, zip(*taught, strict=True))))
    network = start.to_keras()
    loss = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
    network.compile(keras.optimizers.Adam(5e-4), loss)
    network.fit(dataset.shuffle(1000, seed=0).batch(8), epochs=2, shuffle=False, verbose=2)
    fitted = zoo.from_keras(network)
    logits = fitted.score(texts)
    after = np.mean(logits.argmax(axis=1) == classes)
    print(f"Accuracy after: {after:.1%}")

    some, logits = tf.constant(texts[:COMPARED]), logits[:COMPARED]
    in_keras = np.abs(network.predict(some, batch_size=8, verbose=0) - logits).max()
    with tempfile.TemporaryDirectory() as scratch:  # pytest would keep half a gigabyte.
        served = tf.saved_model.load(fitted.export(f"{scratch}/served"))
        scores = served.signatures["serving_default"](text=some)["scores"].numpy()
    exported = np.abs(scores - scipy.special.softmax(logits, axis=1)).max()
    print(f"Keras's logits differ by {in_keras:.0e}, and the export's scores by {exported:.0e}")
    assert max(in_keras, exported) < 1e-3
    assert after - before >= 0.15

import subprocess
import sys

import keras
import numpy as np
import pytest
import tensorflow as tf

from natcat_tf import zoo
from natcat_tf.ensemble import Ensemble

TEXTS = ["the team won", "oil prices rise", "the coach and the players", "the bank reports a loss"]
LABELS, CLASSES = ["sports", "business"], [0, 1, 0, 1]

IN_A_NEW_PROCESS = """
import sys, numpy as np, tensorflow as tf, keras, natcat_tf
cpu = tf.config.list_physical_devices("CPU")[0]
tf.config.set_logical_device_configuration(cpu, [tf.config.LogicalDeviceConfiguration()] * 2)
with tf.distribute.MirroredStrategy(["CPU:0", "CPU:1"]).scope():
    network = keras.saving.load_model("news.keras", safe_mode=True)
texts, classes = {texts}, {classes}
loaded = natcat_tf.zoo.from_keras(network).score(texts)
network.fit(tf.data.Dataset.from_tensors((texts, classes)), verbose=0)
weights, steps = network.head.weights[0], network.optimizer.iterations
weights, steps = weights.numpy(), steps.numpy()
# The last batch leaves one device with no text.
network.fit(tf.data.Dataset.from_tensor_slices((texts, classes)).batch(3), verbose=0)
logits = network.predict(tf.data.Dataset.from_tensor_slices(texts).batch(3), verbose=0)
np.testing.assert_allclose(logits, network(tf.constant(texts)), atol=1e-3)
np.savez("found", loaded=loaded, weights=weights, steps=steps)
"""


@pytest.fixture
def news(tiny_model):
    return tiny_model("dual", "bert").with_labels(LABELS)


def compiled(network):
    loss = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
    network.compile("adam", loss, metrics=["accuracy"])
    return network


def test_a_saved_network_goes_on_in_a_new_process_on_two_devices(news, tmp_path):
    network, data = compiled(news.to_keras()), tf.data.Dataset.from_tensors((TEXTS, CLASSES))
    saving = keras.callbacks.ModelCheckpoint(tmp_path / "news.keras")
    network.fit(data, epochs=2, callbacks=[saving], verbose=0)
    saved = network.predict(np.array(TEXTS, object), verbose=0)
    assert np.abs(saved - news.score(TEXTS)).max() > 0.01
    assert network.evaluate(data, verbose=0)[1] == np.mean(saved.argmax(axis=1) == CLASSES)
    network.fit(data, verbose=0)

    program = IN_A_NEW_PROCESS.format(texts=TEXTS, classes=CLASSES)
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)
    found = np.load(tmp_path / "found.npz")
    np.testing.assert_allclose(found["loaded"], saved, atol=1e-3)
    np.testing.assert_allclose(found["weights"], network.head.weights[0], atol=2e-5)
    assert found["steps"] == 3


@pytest.mark.parametrize(
    ("train", "changes"), [("head", set()), ("all", {"backbone"}), ("adapters", {"lora"})]
)
def test_one_argument_chooses_what_trains(news, train, changes):
    network = news.to_keras(train=train)
    assert zoo.from_keras(network).fingerprint == news.fingerprint
    with tf.GradientTape() as tape:
        loss = tf.reduce_sum(network(tf.constant(TEXTS))[:, 0])
    assert not any(each is None for each in tape.gradient(loss, network.trainable_weights))
    random = np.random.default_rng(0)
    for weight in network.trainable_weights:
        weight.assign_add(random.normal(0, 0.02, weight.shape).astype("float32"))

    fitted = zoo.from_keras(network)
    assert fitted.temperature == 1
    np.testing.assert_allclose(fitted.score(TEXTS), network(tf.constant(TEXTS)), atol=1e-3)
    old, new = (each.stored.arrays("weights.safetensors") for each in (news, fitted))
    changed = [name for name in new if not np.array_equal(new[name], old.get(name))]
    assert {name.split(".")[0] for name in changed} == changes


def test_mistakes_name_their_cause(news):
    class Outside:
        def score(self, texts, labels):
            return np.zeros((len(texts), len(labels)))

    with pytest.raises(ValueError, match=r'"head", "adapters" or "all"\. Received: .lora'):
        news.to_keras(train="lora")
    with pytest.raises(ValueError, match="cannot call Python"):
        Ensemble([Outside()]).with_labels(LABELS).to_keras()
    with pytest.raises(TypeError, match="Received a Sequential"):
        zoo.from_keras(keras.Sequential())
    network = news.to_keras(train="head")
    with pytest.raises(ValueError, match="batch of strings"):
        network(tf.constant([1, 2]))
    network.head.weights[1].assign([np.nan, 0])
    with pytest.raises(ValueError, match="lower the learning rate"):
        zoo.from_keras(network)

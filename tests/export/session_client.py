"""Runs an export through the session loader, as TF Serving does.

As a script it answers pickled requests in a process that has never imported natcat_tf.
"""

import pickle
import sys
from pathlib import Path

import tensorflow as tf
import tensorflow_text  # noqa: F401  (registers its operations)


def load(version):
    session = tf.compat.v1.Session(graph=tf.Graph())
    with session.graph.as_default():
        signatures = tf.compat.v1.saved_model.load(session, ["serve"], str(version)).signature_def

    def predict(signature="serving_default", **inputs):
        described = signatures[signature]
        return session.run(
            {name: tensor.name for name, tensor in described.outputs.items()},
            {described.inputs[name].name: values for name, values in inputs.items()},
        )

    return predict


if __name__ == "__main__":
    version, exchange = map(Path, sys.argv[1:])
    predict = load(version)
    answers = [predict(name, **inputs) for name, inputs in pickle.loads(exchange.read_bytes())]
    assert not {"natcat_tf", "keras_hub", "tokenizers"} & set(sys.modules)
    exchange.write_bytes(pickle.dumps(answers))

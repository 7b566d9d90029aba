"""Runs `natcat` on a model that scores by checksum, for tests about files rather than weights.

FAKE_STOP=N makes it send itself FAKE_SIGNAL at its Nth chunk, FAKE_WEIGHTS changes its scores,
FAKE_ENGLISH makes it English-only, and FAKE_NO_LOAD makes loading it a failure.
"""

import os
import signal
import sys
import types
import zlib

import natcat_tf
from natcat_tf.cli.main import main


class Fixed:
    def __init__(self, labels, multi_label=False, threshold=None):
        self.words, self.labels = labels, tuple(labels)
        self.multi_label, self.threshold = multi_label, threshold or 0
        self.weights = os.environ.get("FAKE_WEIGHTS", "")
        self.fingerprint = repr((labels, multi_label, threshold, self.weights))
        self.settings = types.SimpleNamespace(multi_label=multi_label, ancestors={})
        english_only = bool(os.environ.get("FAKE_ENGLISH"))
        self.engine = types.SimpleNamespace(forget=self.forget, english_only=english_only)
        self.calls, self.memory = 0, ""

    def forget(self):
        self.memory = ""

    def encode_wholes(self, texts, cache):
        return texts

    def classify(self, texts):
        self.calls += 1
        if str(self.calls) == os.environ.get("FAKE_STOP"):
            # A shell starts a background job with SIGINT ignored, and children inherit that.
            signal.signal(signal.SIGINT, signal.default_int_handler)
            signal.raise_signal(signal.Signals[os.environ.get("FAKE_SIGNAL", "SIGKILL")])
        predictions = [self.predict(text) for text in texts]
        self.memory += "."  # As with a real model, what it remembers changes its scores.
        return predictions

    def predict(self, text):
        salt = self.weights + self.memory
        scores = {
            name: zlib.crc32((salt + words + " ".join(text.split())).encode()) / 2**32
            for name, words in (self.words if text else {}).items()
        }
        scores = dict(sorted(scores.items(), key=lambda item: -item[1]))
        passed = [name for name, score in scores.items() if score >= self.threshold]
        label = passed[0] if passed else None
        return types.SimpleNamespace(
            label=label,
            score=max(scores.values(), default=None),
            scores=scores,
            labels=passed if self.multi_label else passed[:1],
            truncated=len(text or "") > 1000,
        )


def load(handle, precision=None):
    if os.environ.get("FAKE_NO_LOAD"):
        raise AssertionError("The model was loaded.")
    return types.SimpleNamespace(with_labels=Fixed)


def modules():
    return {
        "natcat_tf.zoo": types.SimpleNamespace(load=load),
        "natcat_tf.classifiers.fixed_classifier": types.SimpleNamespace(FixedClassifier=Fixed),
    }


if __name__ == "__main__":
    sys.modules.update(modules())
    natcat_tf.zoo = sys.modules["natcat_tf.zoo"]
    main()

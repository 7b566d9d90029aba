"""The one schema of every classification task, single-label or not."""

import tensorflow_datasets as tfds


def features(label_names: list[str]) -> tfds.features.FeaturesDict:
    labels = tfds.features.Sequence(tfds.features.ClassLabel(names=label_names))
    return tfds.features.FeaturesDict({"text": tfds.features.Text(), "labels": labels})

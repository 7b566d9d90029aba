"""The one schema of NatCat, whether released or rebuilt from dumps."""

import tensorflow_datasets as tfds


def features() -> tfds.features.FeaturesDict:
    return tfds.features.FeaturesDict(
        {
            "text": tfds.features.Text(doc="The document."),
            "categories": tfds.features.Sequence(tfds.features.Text(), doc="Where it was filed."),
            "negatives": tfds.features.Sequence(
                tfds.features.Text(), doc="Sampled wrong categories; empty if the source has none."
            ),
            "source": tfds.features.Text(doc="wiki, stackexchange or reddit."),
        }
    )

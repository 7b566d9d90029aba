import pytest

import tfds_builders

# Each split's rows, and whether its files are the published ones.
SPLITS = {
    "natcat/reddit": {"train": (100_000, True)},
    "cateval/agnews": {"test": (7_600, True), "train": (7_000, False)},
    "cateval/dbpedia": {"test": (7_600, False), "train": (9_862, False)},
    "cateval/yahoo": {"test": (1_000, False)},
    "cateval/20newsgroups": {"test": (7_532, False), "train": (11_314, False)},
    "cateval/emotion": {
        "test": (16_000, True),
        "train_v0": (20_464, False),
        "train_v1": (14_203, False),
    },
    "cateval/sst2": {"test": (1_821, True), "train": (6_920, True), "dev": (872, True)},
    "cateval/yelp2": {"test": (1_000, False)},
    "cateval/amazon2": {"test": (3_204, False), "train": (8_000, False)},
    "cateval/comment": {"test": (1_287, True)},
    "cateval/situation": {
        "test": (3_525, True),
        "dev": (2_431, True),
        "train_v0": (2_848, True),
        "train_v1": (2_073, True),
    },
    "reuters/r8": {"test": (2_189, True), "train": (5_485, True)},
    "reuters/r52": {"test": (2_568, True), "train": (6_532, True)},
}
INSTANCES = {
    "senseval2": 2_282,
    "senseval3": 1_850,
    "semeval2007": 455,
    "semeval2013": 1_644,
    "semeval2015": 1_022,
}

pytestmark = pytest.mark.usefixtures("private_tfds")


@pytest.mark.parametrize("name", SPLITS)
def test_every_row_is_built(real_data, name):
    info = tfds_builders.prepare(name, real_data).info
    official = info.metadata["official"]
    assert {s: (info.splits[s].num_examples, official[s]) for s in info.splits} == SPLITS[name]


@pytest.mark.parametrize("name", INSTANCES)
def test_every_instance_has_its_senses(real_data, name):
    documents = tfds_builders.read(f"wsd/{name}", "test", real_data)
    assert sum(bool(keys) for row in documents for keys in row["senses"]) == INSTANCES[name]


@pytest.mark.parametrize("name", [n for n in tfds_builders.names() if n.startswith("cateval/")])
def test_label_names_are_the_authors(real_data, name):
    names = (real_data / name / "classes.txt.acl").read_text().strip().splitlines()
    assert tfds_builders.builder(name).info.features["labels"].names == names

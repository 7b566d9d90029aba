import functools
import os
import shutil
import tempfile
from pathlib import Path

import pytest
import tiny_deberta
import tiny_models

# Whatever the caller's shell has.
for name in ("NATCAT_DEBUG", "TF_CONFIG", "TF_NUM_INTRAOP_THREADS", "TF_ENABLE_ONEDNN_OPTS"):
    os.environ.pop(name, None)
os.environ |= {"TF_CPP_MIN_LOG_LEVEL": "3", "KERAS_BACKEND": "tensorflow"}
# Renamed, so that only tests that ask for real data see it, and parallel workers still inherit it.
REAL_DATA = os.environ.setdefault("NATCAT_TEST_DATA", os.environ.pop("NATCAT_DATA", ""))
# TFDS reads this when it is imported. No test may touch the user's own datasets.
PREPARED_DATA = os.environ["TFDS_DATA_DIR"] = tempfile.mkdtemp(prefix="natcat-tests-")


def pytest_unconfigure():
    shutil.rmtree(PREPARED_DATA)


@pytest.fixture(scope="session")
def real_data():
    if not REAL_DATA or not Path(REAL_DATA).is_dir():
        pytest.skip("NATCAT_DATA does not name a folder of real data")
    return Path(REAL_DATA).resolve()


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    os.environ["NATCAT_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def tiny_backbone(tmp_path_factory):
    """Gives the folder of a random "bert", "roberta" or "xlm-roberta"."""
    root = tmp_path_factory.mktemp("backbones")
    return functools.cache(lambda family: tiny_models.write_backbone(root / family, family))


@pytest.fixture(scope="session")
def tiny_folder(tmp_path_factory, tiny_backbone):
    """Gives a saved random model's folder, by kind ("dual", "one_pass", "pair") and family."""
    root = tmp_path_factory.mktemp("models")
    return functools.cache(
        lambda kind, family: tiny_models.write_tiny_model(
            root / f"tiny-{kind}-{family}", tiny_backbone(family), kind
        )
    )


@pytest.fixture(scope="session")
def tiny_model(tiny_folder):
    """Gives the same models, loaded."""
    from natcat_tf import zoo

    return functools.cache(lambda kind, family: zoo.load(tiny_folder(kind, family)))


@pytest.fixture(scope="session")
def tiny_reader(tmp_path_factory):
    """A random DeBERTa that judges entailment, loaded."""
    from natcat_tf import zoo

    return zoo.load(tiny_deberta.write_deberta(tmp_path_factory.mktemp("deberta") / "tiny-deberta"))


@pytest.fixture(scope="session")
def tiny_model_dir(tiny_folder):
    return tiny_folder("dual", "bert")

import os
from pathlib import Path

import pytest

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
# Taken out of the environment, so that only tests that ask for real data see it.
REAL_DATA = os.environ.pop("NATCAT_DATA", None)


@pytest.fixture(scope="session")
def real_data():
    if not REAL_DATA or not Path(REAL_DATA).is_dir():
        pytest.skip("NATCAT_DATA does not name a folder of real data")
    return Path(REAL_DATA).resolve()


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    os.environ["NATCAT_CACHE"] = str(tmp_path_factory.mktemp("cache"))

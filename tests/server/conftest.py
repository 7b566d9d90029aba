import pytest


@pytest.fixture(scope="session")
def open_model(tiny_model):
    return tiny_model("dual", "bert")


@pytest.fixture(scope="session")
def fixed_model(open_model):
    return open_model.with_labels(["sports", "business", "film"], multi_label=True)

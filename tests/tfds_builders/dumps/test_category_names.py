import pytest

from tfds_builders.natcat_dumps import category_names

STOP_WORDS = frozenset(["of", "on", "the", "in", "i", "us"])
VIRGIN_ISLANDS = (
    "Properties of religious function on the National Register of Historic Places "
    "in the United States Virgin Islands"
)
PAPERS_PARTS = {
    "religious function",
    "the national register of historic places",
    "properties",
    "historic places",
    "the united states virgin islands",
    "united states virgin islands",
    "national register",
}


def parts_of_virgin_islands(stop_words, model):
    ((_, parts),) = category_names.short_names([VIRGIN_ISLANDS], stop_words, model)
    return {part.lower() for part in parts}


def test_papers_example(tiny_recogniser):
    assert parts_of_virgin_islands(STOP_WORDS, tiny_recogniser) == PAPERS_PARTS


def test_papers_example_with_the_real_model_and_stop_words(real_data):
    pytest.importorskip(category_names.SPACY_MODEL)
    stop_words = category_names.english_stop_words([str(real_data / "nltk_data")])
    assert parts_of_virgin_islands(stop_words, category_names.SPACY_MODEL) == PAPERS_PARTS


@pytest.mark.parametrize(
    ("name", "parts"),
    [
        ("World War I ships of the US Navy", ["World War I ships", "US Navy"]),
        ("US Navy", ["US Navy"]),
        ("The Beatles songs", ["Beatles songs"]),
        ("Lakes (rivers of Peru)", ["Lakes rivers", "Peru"]),
    ],
)
def test_splitting_at_stop_words(name, parts):
    assert category_names.split_at_stop_words(name, STOP_WORDS) == parts


def test_missing_model_names_its_command():
    with pytest.raises(OSError, match="python -m spacy download no_such_model"):
        category_names.recogniser("no_such_model")


def test_missing_stop_words_name_their_command(monkeypatch):
    monkeypatch.setattr("nltk.data.path", [])
    with pytest.raises(FileNotFoundError, match=r"nltk\.downloader stopwords"):
        category_names.english_stop_words([])

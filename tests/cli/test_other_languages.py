import json
import re

import pytest
from click.testing import CliRunner
from many_languages import SENTENCES

from natcat_tf.backbones.family import CONFIG, TOKENIZER
from natcat_tf.backbones.registry import read_family
from natcat_tf.cli import other_languages
from natcat_tf.cli.main import main
from natcat_tf.cli.other_languages import LONG_JOB_SECONDS, LanguageSample
from natcat_tf.storage import catalogue, hub
from natcat_tf.storage.manifest import read_manifest
from natcat_tf.text.english import is_english_only

OTHERS = [text for language, text in SENTENCES.items() if language != "en"]
ENGLISH = [SENTENCES["en"], "card lost", "ok", "lol this is soooo bad", "A naïve café owner sued."]
JUNK = [None, "", "N/A", "https://example.de/bestellung", "12.50"]


def note(texts, seconds=0):
    sample = LanguageSample()
    sample.add(texts)
    return sample.note(seconds)


@pytest.mark.parametrize("english_only", ["yes", ""])
def test_a_job_ends_by_counting_them(fake_model, tmp_path, monkeypatch, english_only):
    monkeypatch.setenv("FAKE_ENGLISH", english_only)
    rows = [json.dumps({"text": text}) for text in OTHERS + ENGLISH * 4 + JUNK]
    (path := tmp_path / "rows.jsonl").write_text("\n".join(rows))
    result = CliRunner().invoke(main, ["classify", str(path), "-l", "a", "-l", "b"])
    assert result.exit_code == 0, result.output
    assert ("About 15 rows are not in English" in result.stderr) == bool(english_only)


def test_the_sample_reaches_the_end_of_a_long_job():
    (estimate,) = re.findall(r"About ([\d,]+) rows", note(ENGLISH * 14_000 + OTHERS * 2_000))
    assert int(estimate.replace(",", "")) == pytest.approx(30_000, abs=5_000)
    assert estimate.endswith(",000")


def test_a_few_are_not_worth_a_note():
    assert note(OTHERS[:4]) is None
    assert note(OTHERS + ENGLISH * 60 + JUNK * 10, LONG_JOB_SECONDS) is None


def test_a_short_job_in_plain_letters_does_not_wait_for_it(monkeypatch):
    dutch = ["Mijn bestelling is nog steeds niet aangekomen, ik wil mijn geld terug."] * 8
    assert note(dutch, LONG_JOB_SECONDS).startswith("About 8 rows")
    monkeypatch.delattr(other_languages, "_count_others")
    assert note(dutch) is None


@pytest.mark.parametrize("names", [["e5-natcat"], ["e5-natcat", "multilingual-natcat"]])
def test_it_names_only_a_model_that_ships(names, monkeypatch):
    monkeypatch.setattr(catalogue, "list_models", lambda: names)
    assert ("--model multilingual-natcat" in note(OTHERS)) == ("multilingual-natcat" in names)


@pytest.mark.parametrize("name", ["e5-natcat/1", "roberta-natcat/1"])
def test_an_english_backbone_is_known_by_its_vocabulary(name):
    pinned = read_manifest(catalogue.find(name)).backbone
    folder = hub.download(pinned.repository, [CONFIG, TOKENIZER], pinned.revision)
    assert is_english_only(read_family(folder).tokenizer(folder))

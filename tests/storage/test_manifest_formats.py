import json

import pytest
from msgspec.structs import replace

from natcat_tf.storage import manifest
from natcat_tf.storage import catalogue

RELEASED = catalogue.ROOT / "e5-natcat/1"


def test_a_model_that_format_1_holds_is_written_as_that_release_wrote_it(tmp_path):
    manifest.write_manifest(tmp_path, replace(manifest.read_manifest(RELEASED), format_version=2))
    assert (tmp_path / "manifest.json").read_bytes() == (RELEASED / "manifest.json").read_bytes()


@pytest.mark.parametrize(
    "change",
    [
        {"precision": "int8"},
        {"network": manifest.StudentConfig()},
        {"network": manifest.SenseFusionConfig()},
        {"network": manifest.LanguageModelConfig()},
    ],
)
def test_any_other_is_format_2_so_that_older_releases_ask_for_an_upgrade(tmp_path, change):
    changed = replace(manifest.read_manifest(RELEASED), **change)
    manifest.write_manifest(tmp_path, changed)
    assert json.loads((tmp_path / "manifest.json").read_bytes())["format_version"] == 2
    assert manifest.read_manifest(tmp_path) == replace(changed, format_version=2)

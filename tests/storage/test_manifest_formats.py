import json

import pytest

from natcat_tf.storage import catalogue, manifest


@pytest.mark.parametrize(("name", "format_version"), [("e5-natcat/1", 1), ("pwsd-agnews/1", 2)])
def test_an_old_manifest_is_written_again_in_format_3(tmp_path, name, format_version):
    released = json.loads((catalogue.find(name) / "manifest.json").read_bytes())
    assert released["format_version"] == format_version
    manifest.write_manifest(tmp_path, manifest.read_manifest(catalogue.find(name)))
    written = json.loads((tmp_path / "manifest.json").read_bytes())
    defaults = {"precision": "float32", "float32_layers": [], "passages": None}
    assert written == {**defaults, **released, "members": 0, "format_version": 3}

"""A new kind of model is one module and one line."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import natcat_tf

MODULE = """
from natcat_tf.models.dual_encoder import DualEncoder, DualEncoderEngine
from natcat_tf.models.kind import Kind
from natcat_tf.system.lazy import ops


class WordBagConfig(Kind, frozen=True, tag="word_bag"):
    embeds = True

    def network(self, encoder, tokenizer):
        encoder.blocks = ()
        return WordBag(encoder, tokenizer)

    def engine(self, parts):
        return DualEncoderEngine(parts.runtime())


class WordBag(DualEncoder):
    def project(self, pooled):
        return ops.tanh(pooled)
"""


@pytest.mark.parametrize("part", ["not keras", pytest.param("keras", marks=pytest.mark.slow)])
def test_a_toy_kind_passes_what_every_kind_does(tmp_path, part):
    package = shutil.copytree(Path(natcat_tf.__file__).parent, tmp_path / "natcat_tf")
    (package / "models/word_bag.py").write_text(MODULE)
    registry, line = package / "models/registry.py", '        "student:StudentConfig",\n'
    registry.write_text(registry.read_text().replace(line, f'{line}"word_bag:WordBagConfig",\n'))

    # Imported before pytest puts the repository on the path.
    program = "import natcat_tf, pytest, sys; sys.exit(pytest.main(sys.argv[1:]))"
    checks = Path(__file__).with_name("test_every_kind.py")
    # It has no blocks, and so no weights that int8 would round.
    options = ["-q", "-p", "no:cacheprovider", "-k", f"word_bag and not int8 and {part}"]
    done = subprocess.run(
        [sys.executable, "-c", program, checks, *options], cwd=tmp_path, capture_output=True
    )
    assert done.returncode == 0, done.stdout.decode()

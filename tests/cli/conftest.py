import runpy
import subprocess
import sys
from pathlib import Path

import pytest

import natcat_tf


@pytest.fixture
def fake_model(monkeypatch):
    modules = runpy.run_path(str(Path(__file__).with_name("fake_natcat.py")))["modules"]()
    for name, module in modules.items():
        monkeypatch.setitem(sys.modules, name, module)
    monkeypatch.setattr(natcat_tf, "zoo", modules["natcat_tf.zoo"], raising=False)


@pytest.fixture
def peak_memory():
    """Runs a command and gives its peak resident memory."""
    # Started by a small process, since a child's peak includes its parent's size at the fork.
    script = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    return lambda command: int(subprocess.check_output([sys.executable, "-c", script, *command]))

import ast
import importlib.metadata
import re
import runpy
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]
PACKAGES = ("natcat_tf", "tfds_builders")


@pytest.fixture(scope="module")
def setup():
    return runpy.run_path(str(ROOT / "setup.py"))


@pytest.fixture(scope="module")
def sources():
    paths = [path for package in PACKAGES for path in (ROOT / package).rglob("*.py")]
    return [path.read_text(encoding="utf-8") for path in paths]


def test_every_imported_library_is_declared(setup, sources):
    imported = set()
    for node in (node for source in sources for node in ast.walk(ast.parse(source))):
        if isinstance(node, ast.Import):
            imported |= {alias.name.split(".")[0] for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and not node.level:
            imported.add(node.module.split(".")[0])
    requirements = map(Requirement, setup["REQUIRED"] + setup["EXTRAS"]["all"])
    declared = {canonicalize_name(requirement.name) for requirement in requirements}
    providers = importlib.metadata.packages_distributions()
    assert not {
        module
        for module in imported - sys.stdlib_module_names - set(PACKAGES)
        if declared.isdisjoint(map(canonicalize_name, providers.get(module, [module])))
    }


def test_every_extra_that_a_message_names_exists(setup, sources):
    pattern = r'natcat-tf\[(\w+)\]|require\("[\w.]+", "(\w+)"\)'
    named = {"".join(groups) for source in sources for groups in re.findall(pattern, source)}
    assert named and not named - set(setup["EXTRAS"])


def test_the_lock_is_exact_and_meets_every_range(setup):
    lines = (ROOT / "requirements.txt").read_text().splitlines()
    pins = [line.split(" ;")[0].split("==") for line in lines if not line.startswith("#")]
    locked = dict(pins)
    for text in setup["REQUIRED"] + setup["EXTRAS"]["all"] + setup["EXTRAS"]["dev"]:
        requirement = Requirement(text)
        assert locked[canonicalize_name(requirement.name)] in requirement.specifier


def test_a_wheel_holds_every_file_and_the_zoo_inside_the_package(tmp_path):
    source = tmp_path / "source"
    for package in PACKAGES:
        shutil.copytree(ROOT / package, source / package)
    for name in ("setup.py", "pyproject.toml", "LICENSE"):
        shutil.copy(ROOT / name, source)
    files = (path.relative_to(source) for path in source.glob("*/**/*") if path.is_file())
    expected = {path.as_posix() for path in files if "__pycache__" not in path.parts}
    (source / "zoo/a-model/1").mkdir(parents=True)
    (source / "zoo/a-model/1/weights.safetensors").touch()

    script = "from setuptools import build_meta; build_meta.build_wheel('dist')"
    subprocess.run([sys.executable, "-c", script], cwd=source, capture_output=True, check=True)
    (wheel,) = source.glob("dist/*.whl")
    with zipfile.ZipFile(wheel) as archive:
        names = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert names == expected | {"natcat_tf/zoo/shipped/a-model/1/weights.safetensors"}

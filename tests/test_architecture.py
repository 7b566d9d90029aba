"""The code keeps to the table in docs/architecture.md."""

import ast
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
TABLE = (ROOT / "docs/architecture.md").read_text().split("| Elsewhere")[0].split("|---|---|")[1]
ROW = {
    name: number
    for number, line in enumerate(TABLE.strip().splitlines())
    for name in re.findall(r"`(\w+)(?:/|\.py)`", line.split("|")[1])
}


def imports(folder):
    """Each file's part of the project, and the part of natcat_tf that it imports."""
    for path in (ROOT / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                for alias in node.names:
                    package, *rest = (prefix + alias.name).split(".")
                    if package == "natcat_tf" and rest != ["__version__"]:
                        yield path.relative_to(ROOT / folder), rest[0]


def test_the_table_names_every_part():
    parts = {path.stem for path in (ROOT / "natcat_tf").iterdir() if path.name[0] != "_"}
    assert parts == set(ROW)


def test_few_modules_lie_loose():
    assert len(list((ROOT / "natcat_tf").glob("*.py"))) <= 6


def test_nothing_outside_the_models_asks_which_kind_it_has():
    from natcat_tf.models.registry import KINDS

    names = "|".join(kind.__name__.removesuffix("Config") for kind in KINDS)
    asks = re.compile(rf"isinstance\(.*\b({names})(Config|Engine)?\b")
    paths = {*ROOT.glob("natcat_tf/**/*.py")} - {*ROOT.glob("natcat_tf/models/*.py")}
    assert [path.name for path in paths if asks.search(path.read_text(encoding="utf-8"))] == []


def test_the_bare_import_is_light_and_has_the_zoo():
    program = (
        "import sys, natcat_tf; assert 'numpy' not in sys.modules;"
        "assert 'e5-natcat' in natcat_tf.zoo.list_models();"
        "assert not {'keras', 'tensorflow'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


def test_imports_go_one_way():
    upward = [
        (str(path), used)
        for path, used in imports("natcat_tf")
        if used != (own := Path(path.parts[0]).stem) and ROW[used] <= ROW[own]
    ]
    assert upward == []
    assert list(imports("tfds_builders")) == []

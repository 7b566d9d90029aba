"""The figures so far: by suite, then system, measure and task."""

import json
from pathlib import Path
from typing import Any

RESULTS = Path(__file__).with_name("results.json")

type Figures = dict[str, Any]


def read(path: Path) -> dict[str, Figures]:
    """By keys such as `everyday | e5-natcat/1 | audit | atis`."""
    return json.loads(path.read_bytes()) if path.exists() else {}


def record(path: Path, key: tuple[str, str, str, str], figures: Figures) -> None:
    rounded = {name: round(x, 4) if isinstance(x, float) else x for name, x in figures.items()}
    results = read(path) | {" | ".join(key): rounded}
    lines = (f"{json.dumps(name)}: {json.dumps(results[name])}" for name in sorted(results))
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


def by_task(path: Path, suite: str, system: str, measure: str) -> dict[str, Figures]:
    start = f"{suite} | {system} | {measure} | "
    return {key.removeprefix(start): x for key, x in read(path).items() if key.startswith(start)}

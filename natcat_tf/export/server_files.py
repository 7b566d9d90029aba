"""The server's configuration, and the commands that start and try it."""

import json
import re
import shlex
import string
from collections.abc import Mapping
from importlib import resources
from pathlib import Path

EXTRA = "assets.extra"
COMMANDS = f"{EXTRA}/commands.txt"
MODELS, BATCHING, COMPOSE = "models.config", "batching.config", "compose.yaml"
EXAMPLE_TEXT = "Oil tops 50 dollars a barrel"


def write_server_files(path: Path, staged: Path, example_inputs: Mapping[str, str]) -> None:
    """Files that all versions share are written once, so that a user's changes to them last."""
    name = re.sub(r"[^A-Za-z0-9_-]+", "-", path.resolve().name).strip("-") or "natcat"
    for file in (MODELS, BATCHING, COMPOSE):
        if not (path / file).exists():
            # Moved into place, since no later export would repair half a file.
            _fill(staged / file, name=name, project=name.lower())
            (staged / file).replace(path / file)
    # The folder or the model may have been renamed since the first export.
    configured = re.search(rb'\bname:\s*"([\w.-]+)"', (path / MODELS).read_bytes())
    request = json.dumps({"instances": [{"text": EXAMPLE_TEXT, **example_inputs}]})
    _fill(
        staged / COMMANDS,
        name=configured[1].decode() if configured else name,
        request=shlex.quote(request),
    )


def _fill(file: Path, **values: str) -> None:
    template = (resources.files(__package__) / "templates" / file.name).read_text(encoding="utf-8")
    file.write_text(string.Template(template).substitute(values), encoding="utf-8")

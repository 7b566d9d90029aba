"""The server's configuration, and the commands that start and try it."""

import json
import re
import shlex
import string
from collections.abc import Mapping
from importlib import resources
from pathlib import Path

from natcat_tf.system.replacing import replace_file

EXTRA = "assets.extra"
COMMANDS = f"{EXTRA}/commands.txt"
MODELS, BATCHING, COMPOSE = "models.config", "batching.config", "compose.yaml"
EXAMPLE_TEXT = "Oil tops 50 dollars a barrel"


def write_server_files(path: Path, staged: Path, example_inputs: Mapping[str, str]) -> None:
    """Files that all versions share are written once, so that a user's changes to them last."""
    name = re.sub(r"[^A-Za-z0-9_-]+", "-", path.resolve().name).strip("-") or "natcat"
    for file in (MODELS, BATCHING, COMPOSE):
        if not (path / file).exists():
            with replace_file(path / file) as new:  # No later export would repair half a file.
                new.write_text(_filled(file, name=name, project=name.lower()), encoding="utf-8")
    # The folder or the model may have been renamed since the first export.
    configured = re.search(rb'\bname:\s*"([\w.-]+)"', (path / MODELS).read_bytes())
    request = json.dumps({"instances": [{"text": EXAMPLE_TEXT, **example_inputs}]})
    name = configured[1].decode() if configured else name
    commands = _filled(Path(COMMANDS).name, name=name, request=shlex.quote(request))
    (staged / COMMANDS).write_text(commands, encoding="utf-8")


def _filled(file: str, **values: str) -> str:
    template = (resources.files(__package__) / "templates" / file).read_text(encoding="utf-8")
    return string.Template(template).substitute(values)

"""Starts a system's process, in the environment that it needs, and talks to it."""

import dataclasses
import json
import os
import subprocess
import sys
import tempfile
from typing import Any, Self

from benchmarks.places import ROOT
from benchmarks.systems import System


def python(peer: bool, backend: str = "") -> str:
    environment = "onnx" if backend == "onnx" else "peers"
    return str(ROOT / ".venv" / environment / "bin/python") if peer else sys.executable


def run_process(command: list[str], **environment: str) -> str:
    """What the command prints."""
    done = subprocess.run(
        command, capture_output=True, text=True, cwd=ROOT, env=os.environ | environment
    )
    if done.returncode:
        raise RuntimeError(f"{' '.join(command[:4])} stopped:\n{done.stderr[-3000:]}")
    return done.stdout


def run_module(name: str, *arguments: str, **environment: str) -> Any:
    """The JSON that a module of `benchmarks` prints last."""
    command = [python(name.startswith("peers.")), "-m", f"benchmarks.{name}", *arguments]
    return json.loads(run_process(command, **environment).splitlines()[-1])


class Remote:
    """Calls the methods of `worker.Service`. The process starts with the first call."""

    def __init__(self, system: System) -> None:
        self.system = system
        self._process: subprocess.Popen[str] | None = None

    def __enter__(self) -> Self:
        self._log = tempfile.TemporaryFile("w+", errors="replace")
        return self

    def __exit__(self, *_: object) -> None:
        if self._process:
            self._process.kill()
            self._process.communicate()
        self._log.close()

    def call(self, method: str, **arguments: Any) -> Any:
        self._process = process = self._process or self._start()
        assert process.stdin and process.stdout
        print(json.dumps([method, arguments]), file=process.stdin, flush=True)
        if not (answer := process.stdout.readline()):
            self._log.seek(0)
            raise RuntimeError(f"{self.system.name} stopped:\n{self._log.read()[-3000:]}")
        return json.loads(answer)

    def _start(self) -> subprocess.Popen[str]:
        system = json.dumps(dataclasses.asdict(self.system))
        return subprocess.Popen(
            [python(self.system.is_peer, self.system.backend), "-m", "benchmarks.worker", system],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            text=True,
            cwd=ROOT,
        )

"""Where the benchmark keeps its files."""

import hashlib
from pathlib import Path

from benchmarks.systems import System

ROOT = Path(__file__).parents[1]
WORK = ROOT / "runs/bench"


def converted_folder(system: System) -> Path:
    return WORK / "peers" / f"{system.family}-{system.backend}"


def export_folder(system: System) -> Path:
    """Named after all that goes into the export, so that an outdated one is never timed."""
    patterns = ("natcat_tf/models/*.py", "natcat_tf/storage/export/*.py", f"zoo/{system.model}/*/*")
    files = sorted(file for pattern in patterns for file in ROOT.glob(pattern))
    key = hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
    return WORK / "exports" / key[:16]

"""Keeping TensorFlow's log off standard error."""

import os
import sys
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import Any

from natcat_tf.system.muting import muted_if_asked


def quieten_tensorflow() -> None:
    """Takes effect when TensorFlow is imported, unless the user has asked for its log."""
    if os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3") == "3" and _FINDER not in sys.meta_path:
        sys.meta_path.insert(0, _FINDER)


class _QuietLoader(SourceFileLoader):
    """TensorFlow's libraries log as they load, before they read the log level.

    Only the import is muted, so a later crash in native code still says why.
    """

    def exec_module(self, module: ModuleType) -> None:
        with muted_if_asked():
            super().exec_module(module)
        module.get_logger().setLevel("ERROR")


class _Finder:
    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name == "tensorflow" else None
        if spec and spec.origin:
            spec.loader = _QuietLoader(name, spec.origin)
        return spec


_FINDER = _Finder()

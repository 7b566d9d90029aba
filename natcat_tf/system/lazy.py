"""Libraries that take seconds to import, and that a model run from its cache never needs."""

import importlib
from typing import Any


class _ImportedWhenUsed:
    def __init__(self, module: str) -> None:
        self.__name__ = module

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):  # Tools that look over a module's names should import nothing.
            raise AttributeError(name)
        return getattr(importlib.import_module(self.__name__), name)


def imported_when_used(module: str) -> Any:
    return _ImportedWhenUsed(module)


keras: Any = _ImportedWhenUsed("keras")
keras_hub: Any = _ImportedWhenUsed("keras_hub")
ops: Any = _ImportedWhenUsed("keras.ops")
tf: Any = _ImportedWhenUsed("tensorflow")

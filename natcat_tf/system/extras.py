"""Optional libraries."""

import importlib
from types import ModuleType


def require(module: str, extra: str) -> ModuleType:
    """Imports `module`, or says how to install the extra that brings it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f'This needs {module}. Install it with: pip install "natcat-tf[{extra}]"'
        ) from error


def tensorflow_text() -> ModuleType:
    """It comes with natcat-tf on every platform that it is built for."""
    try:
        return importlib.import_module("tensorflow_text")
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            "This model's export and its Keras form need tensorflow-text, which has no build for "
            "Windows. There, use WSL. Elsewhere: pip install tensorflow-text"
        ) from error

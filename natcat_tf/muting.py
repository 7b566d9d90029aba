"""For native libraries that log whatever the log level."""

import contextlib
import os
import sys
from collections.abc import Iterator

STDERR = 2


@contextlib.contextmanager
def muted_if_asked() -> Iterator[None]:
    """Discards standard error for a while, if `TF_CPP_MIN_LOG_LEVEL` asks for silence."""
    if os.environ.get("TF_CPP_MIN_LOG_LEVEL") != "3":
        yield
        return
    sys.stderr.flush()
    shown = os.dup(STDERR)
    try:
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), STDERR)
        yield
    finally:
        os.dup2(shown, STDERR)
        os.close(shown)

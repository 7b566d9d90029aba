"""For native libraries that log whatever the log level."""

import contextlib
import os
import sys
import threading
from collections.abc import Iterator

STDERR = 2
_ONE_AT_A_TIME = threading.RLock()  # A second thread would restore the silence.


@contextlib.contextmanager
def muted_if_asked() -> Iterator[None]:
    """Discards standard error for a while, if `TF_CPP_MIN_LOG_LEVEL` asks for silence."""
    if os.environ.get("TF_CPP_MIN_LOG_LEVEL") != "3":
        yield
        return
    with _ONE_AT_A_TIME:
        sys.stderr.flush()
        shown = os.dup(STDERR)
        try:
            with open(os.devnull, "wb") as nowhere:
                os.dup2(nowhere.fileno(), STDERR)
            yield
        finally:
            os.dup2(shown, STDERR)
            os.close(shown)

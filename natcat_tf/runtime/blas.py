"""NumPy's matrix products, kept out of a network's way."""

import contextlib
import functools
import threading
from collections.abc import Iterator

from threadpoolctl import ThreadpoolController

_controller = functools.cache(ThreadpoolController)
_ONE_AT_A_TIME = threading.RLock()  # A second thread would restore the limit.


@contextlib.contextmanager
def one_thread() -> Iterator[None]:
    """BLAS's threads spin long after a product, on the cores that the next texts need."""
    with _ONE_AT_A_TIME, _controller().limit(limits=1, user_api="blas"):
        yield

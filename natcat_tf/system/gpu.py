"""Finding an NVIDIA GPU, and setting TensorFlow up to share it and to compute exactly."""

import contextlib
import ctypes
import functools
import importlib.util
import logging
import os
import subprocess
from pathlib import Path

from natcat_tf.system.lazy import tf

ANSWER_SECONDS = 20  # A driver that hangs must not hang every load.


@functools.cache
def prepare_gpu() -> bool:
    """Whether TensorFlow will use one. Call it before any other TensorFlow work."""
    if not _is_present():  # Asking TensorFlow takes seconds.
        return False
    _load_cusolver()
    if not tf.config.list_physical_devices("GPU"):
        logging.getLogger(__name__).warning(
            "This machine has an NVIDIA GPU that TensorFlow cannot use, so the CPU does the work. "
            'On Linux, pip install "natcat-tf[gpu]" brings the CUDA libraries. '
            "CUDA_VISIBLE_DEVICES=-1 chooses the CPU without this message."
        )
        return False
    if not (devices := tf.config.get_visible_devices("GPU")):  # The program hid them.
        return False
    # TF32 keeps ten bits of each factor, so scores would differ from a CPU's and with the batch.
    tf.config.experimental.enable_tensor_float_32_execution(False)
    with contextlib.suppress(RuntimeError, ValueError):  # The program has settled its memory.
        for device in devices:
            tf.config.experimental.set_memory_growth(device, True)
    return True


def _is_present() -> bool:
    if os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1"):
        return False
    try:
        listed = subprocess.run(["nvidia-smi", "-L"], capture_output=True, timeout=ANSWER_SECONDS)
    except OSError, subprocess.TimeoutExpired:
        return False
    return listed.stdout.startswith(b"GPU ")


def _load_cusolver() -> None:
    """TensorFlow may miss the copy that pip installed, and then passes over the GPU in silence."""
    package = importlib.util.find_spec("nvidia")
    for folder in (package and package.submodule_search_locations) or ():
        for library in Path(folder).glob("*/lib/libcusolver.so.*"):
            with contextlib.suppress(OSError):
                ctypes.CDLL(str(library), ctypes.RTLD_GLOBAL)

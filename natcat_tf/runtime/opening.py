"""From a stored model to the runtime that suits this machine."""

import shutil

from natcat_tf.text.tokenizer import Tokenizer
from natcat_tf.runtime.lite_cache import converted
from natcat_tf.runtime.interface import Runtime
from natcat_tf.runtime.lite import LiteRuntime
from natcat_tf.storage import backbones
from natcat_tf.storage.stored_model import StoredModel


def open_runtime(stored: StoredModel) -> Runtime:
    precision = stored.manifest.precision
    if precision == "float32" and _has_gpu():
        from natcat_tf.runtime.graph import GraphRuntime

        return GraphRuntime(stored.network())
    backbone = stored.backbone_folder()
    backbones.check(backbone)
    path, traits = converted(stored.fingerprint, precision, stored.network)
    tokenizer = Tokenizer((backbone / backbones.TOKENIZER).read_text(encoding="utf-8"))
    return LiteRuntime(path, precision, traits, tokenizer, stored.network)


def _has_gpu() -> bool:
    if not shutil.which("nvidia-smi"):  # Asking TensorFlow takes seconds.
        return False
    import tensorflow as tf

    return bool(tf.config.get_visible_devices("GPU"))

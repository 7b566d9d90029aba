"""From a handle to anything that can be measured: a baseline, or else a classifier."""

import os
from pathlib import Path
from typing import Any

from natcat_tf import zoo
from natcat_tf.models.language_model import LanguageModelConfig
from natcat_tf.storage.manifest import Precision, read_manifest
from natcat_tf.storage.names import MANIFEST
from natcat_tf.storage.stored_model import StoredModel

WIKIPEDIA = "natcat/wiki"
GPT2_SMALL = "openai-community/gpt2@607a30d783dfa663caf39e06633721c8d4cfcd7e"
FORMS = {"gpt2": LanguageModelConfig("about"), "gpt2-candidates": LanguageModelConfig("candidates")}


def load(handle: str | os.PathLike[str], *, precision: Precision | None = None) -> Any:
    """A baseline, or whatever `zoo.load` opens. The baselines always run in float32.

    Example:
        baselines.load("esa")  # Over natcat/wiki; or "esa:natcat_dumps/wiki".
        baselines.load("gpt2")  # GPT-2 small; or "gpt2:openai-community/gpt2-medium".
        baselines.load("gpt2-candidates")
        baselines.load("runs/paper-gpt2-about-seed1")  # Fine-tuned by `natcat train`.
    """
    name, _, source = str(handle).partition(":")
    folder = Path(handle).expanduser()
    if os.path.isfile(folder / MANIFEST):
        if not read_manifest(folder).network.classifies:
            from natcat_tf.baselines.gpt2 import GPT2

            return GPT2.from_stored(StoredModel.open(folder))
    elif name == "esa":
        from natcat_tf.baselines.esa import ESA

        return ESA.from_dataset(source or WIKIPEDIA)
    elif name in FORMS:
        from natcat_tf.baselines.gpt2 import GPT2

        return GPT2.from_backbone(FORMS[name], source or GPT2_SMALL)
    return zoo.load(handle, precision=precision)

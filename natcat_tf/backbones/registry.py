"""The families of backbones, and which one a folder of Hugging Face files belongs to."""

import functools
import operator
import pkgutil
from pathlib import Path

import msgspec

from natcat_tf.backbones.family import ARRAYS, CONFIG, Family

FAMILIES: list[type[Family]] = [
    pkgutil.resolve_name(f"{__package__}.{name}")
    for name in (
        "bert:Bert",
        "roberta:Roberta",
        "xlm_roberta:XlmRoberta",
        "deberta:Deberta",
        "gpt2:Gpt2",
    )
]


def read_family(folder: Path, *, decodes: bool = False) -> Family:
    """Also makes sure that building it reads no other files and needs no absurd memory."""
    families = [family for family in FAMILIES if family.decodes == decodes]
    titles = " or ".join(family.title for family in families)
    expected = f"Expected a standard Hugging Face {titles}{'' if decodes else ' encoder'}"
    try:
        found: Family = msgspec.json.decode(
            (folder / CONFIG).read_bytes(), type=functools.reduce(operator.or_, families)
        )
    except msgspec.DecodeError as error:
        raise ValueError(f"{expected}. Received {folder / CONFIG}: {error}") from error
    # KerasHub would open whichever paths an index names.
    if (index := folder / f"{ARRAYS}.index.json").exists():
        raise ValueError(f"{expected}, whose arrays are all in {ARRAYS}. Received: {index}")
    if (folder / ARRAYS).exists() and found.weight_count > (folder / ARRAYS).stat().st_size:
        raise ValueError(
            f"{expected}, whose {ARRAYS} holds the {found.weight_count:,} weights that {CONFIG} "
            f"describes. Received {(folder / ARRAYS).stat().st_size:,} bytes in {folder}."
        )
    return found

"""Fetching a pinned public backbone once, and refusing one that we would run wrongly."""

from pathlib import Path
from typing import Annotated, Literal

import msgspec

from natcat_tf.storage import hub
from natcat_tf.storage.checksums import sha256
from natcat_tf.storage.checksums import verify
from natcat_tf.storage.manifest import Backbone

CONFIG, TOKENIZER, ARRAYS = BACKBONE_FILES = ("config.json", "tokenizer.json", "model.safetensors")

Size = Annotated[int, msgspec.Meta(gt=0)]
_EPSILON = {"bert": 1e-12, "roberta": 1e-5}  # KerasHub's, whatever config.json says.


class Architecture(msgspec.Struct, kw_only=True):
    """The part of a Hugging Face `config.json` that decides the outputs."""

    model_type: Literal["bert", "roberta"]
    vocab_size: Size
    hidden_size: Size
    intermediate_size: Size
    num_attention_heads: Size
    num_hidden_layers: Annotated[int, msgspec.Meta(gt=0, le=256)]
    max_position_embeddings: Annotated[int, msgspec.Meta(ge=512)]
    hidden_act: Literal["gelu"] = "gelu"
    position_embedding_type: Literal["absolute"] = "absolute"
    is_decoder: bool = False
    layer_norm_eps: float = 1e-12


def pin(repository: str, revision: str | None = None) -> Backbone:
    """Downloads a backbone and records exactly what came."""
    folder = hub.download(repository, BACKBONE_FILES, revision)
    return Backbone(repository=repository, revision=folder.name, checksums=checksums(folder))


def checksums(folder: Path) -> dict[str, str]:
    return {name: sha256(folder / name) for name in BACKBONE_FILES}


def fetch(backbone: Backbone) -> Path:
    """The verified folder of `backbone`. Only the first call needs the network."""
    folder = hub.download(backbone.repository, BACKBONE_FILES, backbone.revision)
    verify(folder, backbone.checksums)
    return folder


def read_architecture(folder: Path) -> Architecture:
    expected = "Expected a standard Hugging Face BERT or RoBERTa encoder"
    try:
        found = msgspec.json.decode((folder / CONFIG).read_bytes(), type=Architecture)
    except msgspec.DecodeError as error:
        raise ValueError(f"{expected}. Received {folder / CONFIG}: {error}") from error
    if found.is_decoder or found.layer_norm_eps != _EPSILON[found.model_type]:
        raise ValueError(
            f"{expected}. Received {folder / CONFIG} with is_decoder {found.is_decoder} and "
            f"layer_norm_eps {found.layer_norm_eps}."
        )
    return found


def check(folder: Path) -> None:
    """Makes sure that building the backbone reads no other files and needs no absurd memory."""
    # KerasHub would open whichever paths an index names.
    if (index := folder / f"{ARRAYS}.index.json").exists():
        raise ValueError(f"Expected a backbone whose arrays are all in {ARRAYS}. Received: {index}")
    sizes = read_architecture(folder)
    block = 4 * sizes.hidden_size + 2 * sizes.intermediate_size
    rows = sizes.vocab_size + sizes.max_position_embeddings + sizes.num_hidden_layers * block
    if (weights := rows * sizes.hidden_size) > (size := (folder / ARRAYS).stat().st_size):
        raise ValueError(
            f"Expected {folder / ARRAYS} to hold the {weights:,} weights that {CONFIG} describes. "
            f"Received {size:,} bytes."
        )

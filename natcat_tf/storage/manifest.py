"""`manifest.json`: everything about a stored model but its arrays."""

import copy
import os
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from natcat_tf.models.decision import Calibration, Decision, decide
from natcat_tf.models.hierarchy import Hierarchy
from natcat_tf.models.passage_scoring import PassageScoring
from natcat_tf.models.registry import AnyKind
from natcat_tf.storage import migrations
from natcat_tf.storage.names import MANIFEST
from natcat_tf.system.records import Positive, Record
from natcat_tf.text.arrays import Tensor

FORMAT_VERSION = 3
MAX_MEMBERS = 100

FileName = Annotated[str, msgspec.Meta(pattern=r"^(backbone/)?\w[\w.-]*\Z")]
Share = Annotated[float, msgspec.Meta(ge=0, le=1)]
Precision = Literal["float32", "int8"]


class Backbone(Record, frozen=True):
    """A public model on the Hugging Face Hub."""

    repository: str
    revision: Annotated[str, msgspec.Meta(pattern=r"^[0-9a-f]{40}\Z")]
    checksums: dict[FileName, str]


class Guarantee(Record, frozen=True):
    """What `calibrate` showed: with this `confidence`, texts that keep a label have `accuracy`."""

    accuracy: Share
    confidence: Share
    kept: Share  # The part of the sample that kept a label.
    answers: int  # The sample's size.
    taught: int  # Further answers, which were left out as their texts had been taught.


# Users' pickled estimators hold this name.
class FixedLabels(Record, frozen=True, omit_defaults=True):
    labels: dict[str, str]  # The name to report, and the words to score.
    multi_label: bool
    threshold: float | None
    temperature: Positive
    min_score: Share | None = None
    guarantee: Guarantee | None = None
    ancestors: dict[str, tuple[str, ...]] = {}  # Of each label that is in a group, topmost first.
    passages: PassageScoring | None = None  # The model's, unless it has learnt to do without.

    def passage_scoring(self) -> PassageScoring | None:
        """Labels that compete are scored on whole texts."""
        return self.passages if self.multi_label or len(self.labels) == 1 else None

    def hierarchy(self) -> Hierarchy | None:
        return Hierarchy(sorted(self.labels), self.ancestors) if self.ancestors else None

    def decide(self, logits: Tensor) -> Decision:
        return decide(
            logits,
            temperature=self.temperature,
            multi_label=self.multi_label,
            threshold=self.threshold,
            min_score=self.min_score,
        )

    def decide_with_groups(self, logits: Tensor, hierarchy: Hierarchy) -> Decision:
        """Over the hierarchy's `names`, for labels that compete."""
        return hierarchy.with_groups(
            copy.replace(self, min_score=None).decide(logits), self.min_score
        )


class Manifest(Record, frozen=True, kw_only=True):
    format_version: int = FORMAT_VERSION
    name: str
    version: int = 1
    description: str = ""
    licence: str = ""
    training_data: tuple[str, ...] = ()
    network: AnyKind
    backbone: Backbone | None  # None: the folder holds it, under backbone/, or it has members.
    members: Annotated[int, msgspec.Meta(ge=0, le=MAX_MEMBERS)] = 0  # Models in 1/, 2/ and so on.
    precision: Precision = "float32"  # What Python computes in by default.
    float32_layers: tuple[str, ...] = ()  # Dense layers, such as "0.output", that int8 would harm.
    calibration: Calibration = Calibration()
    passages: PassageScoring | None = None  # Without it, only whole texts are scored.
    retriever: str | None = None  # The zoo's dual encoder whose tags a scorer reranks.
    fixed: FixedLabels | None = None
    scores: dict[str, float] = {}
    checksums: dict[FileName, str] = {}  # The sha256 of each file that the model needs.


class _Versioned(msgspec.Struct):
    format_version: int


def is_saved_model(folder: Path) -> bool:
    return os.path.isfile(folder / MANIFEST) or migrations.is_old_ensemble(folder)


def read_manifest(folder: Path) -> Manifest:
    return read_folder(folder)[0]


def read_folder(folder: Path) -> tuple[Manifest, dict[str, bytes]]:
    """The manifest in today's format, and the files that a migration made for it."""
    if migrations.is_old_ensemble(folder):
        content, made = migrations.read_old_ensemble(folder, read_manifest)
        return decode_manifest(content, folder), made
    if not (folder / MANIFEST).is_file():
        raise FileNotFoundError(f"Expected a saved model, with a {MANIFEST}. Received: {folder}")
    return decode_manifest((folder / MANIFEST).read_bytes(), folder), {}


def decode_manifest(content: bytes, folder: Path) -> Manifest:
    try:
        version = msgspec.json.decode(content, type=_Versioned).format_version
        if version <= FORMAT_VERSION:
            fields = migrations.upgraded(msgspec.json.decode(content))
            return msgspec.convert(fields, Manifest)
    except msgspec.DecodeError as error:
        raise ValueError(
            f"{folder / MANIFEST} is damaged or is not a natcat manifest: {error}"
        ) from error
    raise ValueError(
        f"{folder} was saved by a newer natcat-tf; upgrade to open it. "
        f"Expected format {FORMAT_VERSION} or older. Received format {version}."
    )


def encode_manifest(manifest: Manifest) -> bytes:
    return msgspec.json.format(msgspec.json.encode(manifest)) + b"\n"


def write_manifest(folder: Path, manifest: Manifest) -> None:
    (folder / MANIFEST).write_bytes(encode_manifest(manifest))

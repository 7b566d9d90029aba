"""`manifest.json`: everything about a stored model but its arrays."""

from pathlib import Path
from typing import Annotated, Literal

import msgspec

FORMAT_VERSION = 2
MANIFEST = "manifest.json"
INVENTORY = "inventory.csv"  # A sense-fusion model's copy of a user's senses and domains.

FileName = Annotated[str, msgspec.Meta(pattern=r"^(backbone/)?\w[\w.-]*\Z")]
Positive = Annotated[float, msgspec.Meta(gt=0)]


class Record(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    pass


class Backbone(Record, frozen=True):
    """A public model on the Hugging Face Hub."""

    repository: str
    revision: Annotated[str, msgspec.Meta(pattern=r"^[0-9a-f]{40}\Z")]
    checksums: dict[FileName, str]


class BinaryScorerConfig(Record, frozen=True, tag_field="kind", tag="binary_scorer"):
    layout: Literal["one_pass", "pair"] = "one_pass"


class DualEncoderConfig(Record, frozen=True, tag_field="kind", tag="dual_encoder"):
    text_prompt: str = ""
    label_prompt: str = ""
    scale: Positive = 50.0


class StudentConfig(DualEncoderConfig, frozen=True, tag="student"):
    """A dual encoder on the backbone's lowest blocks, which learnt another's vectors."""

    layers: Annotated[int, msgspec.Meta(ge=1)] = 3


class SenseFusionConfig(Record, frozen=True, tag_field="kind", tag="sense_fusion"):
    # The others are controls: WordNet's first senses, the fusion layers alone, and neither.
    senses: Literal["pwsd", "first", "masked", "none"] = "pwsd"
    inventory: str = "lexnames"  # Or "csi", or a table of senses and domains.
    nouns: Literal["lookup", "spacy"] = "lookup"
    max_senses: Annotated[int, msgspec.Meta(ge=1, le=512)] = 32
    max_tokens: Annotated[int, msgspec.Meta(ge=3, le=512)] = 256  # With [CLS] and [SEP].
    feed_forward: Annotated[int, msgspec.Meta(ge=1, le=8)] = 1  # Its width, in hidden sizes.

    @property
    def reads_senses(self) -> bool:
        return self.senses in ("pwsd", "first")

    @property
    def non_commercial(self) -> bool:
        return self.senses == "pwsd" and self.inventory == "csi"


class LanguageModelConfig(Record, frozen=True, tag_field="kind", tag="language_model"):
    """GPT-2 as a baseline, which `baselines.load` opens."""

    form: Literal["about", "candidates"] = "about"


NetworkConfig = (
    BinaryScorerConfig | DualEncoderConfig | StudentConfig | SenseFusionConfig | LanguageModelConfig
)


class Calibration(Record, frozen=True):
    """A logit is `slope * the network's + bias`. Labels compete at `temperature`."""

    slope: Positive = 1.0
    bias: float = 0.0
    temperature: Positive = 1.0


class FixedLabels(Record, frozen=True):  # Users' pickled estimators hold this name.
    labels: dict[str, str]  # The name to report, and the words to score.
    multi_label: bool
    threshold: float | None
    temperature: Positive


class Manifest(Record, frozen=True, kw_only=True):
    format_version: int = FORMAT_VERSION
    name: str
    version: int = 1
    description: str = ""
    licence: str = ""
    training_data: tuple[str, ...] = ()
    network: NetworkConfig
    backbone: Backbone | None  # None: the folder holds it, under backbone/.
    precision: Literal["float32", "int8"] = "float32"  # What Python computes in by default.
    calibration: Calibration = Calibration()
    retriever: str | None = None  # The zoo's dual encoder whose tags a scorer reranks.
    fixed: FixedLabels | None = None
    scores: dict[str, float] = {}
    checksums: dict[FileName, str] = {}  # The sha256 of each file that the model needs.


class _Versioned(msgspec.Struct):
    format_version: int


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    if not path.is_file():
        raise FileNotFoundError(f"Expected a saved model, with a {MANIFEST}. Received: {folder}")
    content = path.read_bytes()
    try:
        version = msgspec.json.decode(content, type=_Versioned).format_version
        if version <= FORMAT_VERSION:
            return msgspec.json.decode(content, type=Manifest)
    except msgspec.DecodeError as error:
        raise ValueError(f"{path} is damaged or is not a natcat manifest: {error}") from error
    raise ValueError(
        f"{folder} was saved by a newer natcat-tf; upgrade to open it. "
        f"Expected format {FORMAT_VERSION} or older. Received format {version}."
    )


def write_manifest(folder: Path, manifest: Manifest) -> None:
    """Writes the oldest format that holds the model, so that older releases open what they can."""
    fields = msgspec.to_builtins(manifest) | {"format_version": FORMAT_VERSION}
    had_kind = type(manifest.network) in (BinaryScorerConfig, DualEncoderConfig)
    if had_kind and manifest.precision == "float32":
        fields["format_version"] = 1
        del fields["precision"]
    (folder / MANIFEST).write_bytes(msgspec.json.format(msgspec.json.encode(fields)) + b"\n")

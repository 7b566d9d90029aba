"""What a kind of model says about itself: how it is built, and how it is run."""

import abc
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, Literal, Protocol, Self

import numpy as np

from natcat_tf.backbones.family import Family
from natcat_tf.backbones.registry import read_family
from natcat_tf.models.engine import Engine, Member
from natcat_tf.models.network import Network, Runtime
from natcat_tf.system.records import Record
from natcat_tf.text.tokenizer import Tokenizer

if TYPE_CHECKING:
    from natcat_tf.backbones.encoder import Encoder


class Files(Protocol):
    """A stored model's files, each checked against its checksum."""

    @property
    def backbone_checksums(self) -> Mapping[str, str]: ...

    def has(self, name: str) -> bool: ...

    def arrays(self, name: str) -> dict[str, np.ndarray]: ...

    def path(self, name: str) -> Path: ...

    def damaged(self, cause: str) -> ValueError: ...


class Parts(Protocol):
    """What a kind makes its engine from."""

    @property
    def files(self) -> Files: ...

    @property
    def members(self) -> Sequence[Member]: ...

    def runtime(self) -> Runtime:
        """Runs the model's own network."""

    def untrained(self, kind: Kind) -> Runtime:
        """Runs a network of another kind on the model's backbone, as that was published."""


class Kind(Record, frozen=True, tag_field="kind"):
    """The `network` of a manifest or a recipe. A subclass's tag names it there.

    Its module imports Keras and TensorFlow only when they are used (`system.lazy`), since a model
    that has been converted once starts without them.
    """

    classifies: ClassVar[bool] = True  # Otherwise it has no engine, and is a baseline.
    takes_labels: ClassVar[bool] = True  # Otherwise it knows only those that it was trained with.
    embeds: ClassVar[bool] = False  # Whether texts and labels get vectors, apart.
    combines: ClassVar[bool] = False  # Whether it has members in the place of a network.
    decodes: ClassVar[bool] = False  # Whether its backbone is a language model.
    shows_senses: ClassVar[bool] = False  # Whether `explain` gives word senses.
    trained_by: ClassVar[Literal["zero_shot", "student", "supervised"] | None] = "zero_shot"

    @property
    def tag(self) -> str:
        return str(self.__struct_config__.tag)

    @property
    def non_commercial(self) -> bool:
        return False

    def with_paths_under(self, folder: Path) -> Self:
        """Any file that it names is relative to its recipe's folder."""
        return self

    def family(self, backbone: Path) -> Family:
        """Refuses a backbone that this kind cannot run."""
        return read_family(backbone, decodes=self.decodes)

    def build(self, backbone: Path, *, dtype: str = "float32") -> Network:
        """An untrained network on the Hugging Face files in the folder `backbone`."""
        family = self.family(backbone)
        return self.network(family.encoder(backbone, dtype), family.tokenizer(backbone))

    def network(self, encoder: Encoder, tokenizer: Tokenizer) -> Network:
        raise ValueError(
            f"Expected a kind of model with a network of its own. Received: {self.tag}"
        )

    @abc.abstractmethod
    def engine(self, parts: Parts) -> Engine:
        """It has no labels yet."""

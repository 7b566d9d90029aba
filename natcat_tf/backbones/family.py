"""What a family of backbones says about itself."""

import abc
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar

import msgspec

from natcat_tf.system.lazy import keras_hub
from natcat_tf.text.tokenizer import SpecialTokens, Tokenizer

if TYPE_CHECKING:
    from natcat_tf.backbones.encoder import Encoder

CONFIG, TOKENIZER, ARRAYS = BACKBONE_FILES = ("config.json", "tokenizer.json", "model.safetensors")

Size = Annotated[int, msgspec.Meta(gt=0)]
Layers = Annotated[int, msgspec.Meta(gt=0, le=256)]


class Family(msgspec.Struct, kw_only=True, tag_field="model_type"):
    """The part of a Hugging Face `config.json` that decides the outputs.

    A subclass's tag is its `model_type`, and its fields refuse what it would run wrongly. Its
    module imports Keras only when `encoder` is called.
    """

    title: ClassVar[str]
    special_tokens: ClassVar[SpecialTokens]
    decodes: ClassVar[bool] = False  # Whether it is a language model, which reads left to right.
    # In a Hugging Face sequence classifier: the dense layer that pools, and the last one.
    classifier_layers: ClassVar[tuple[str, str] | None] = None

    registered_name: Any = msgspec.UNSET

    def __post_init__(self) -> None:
        if self.registered_name is not msgspec.UNSET:
            raise ValueError("it has a registered_name, which KerasHub would import and call")

    @property
    @abc.abstractmethod
    def weight_count(self) -> int:
        """A little under the number of weights that building it makes."""

    @property
    def entailment_class(self) -> int | None:
        """In a sequence classifier that says whether a text entails a hypothesis."""
        return None

    @abc.abstractmethod
    def encoder(self, folder: Path, dtype: str) -> Encoder:
        """With the weights in `folder`. `dtype` is a Keras policy, such as `"mixed_float16"`."""

    def tokenizer(self, folder: Path) -> Tokenizer:
        return Tokenizer((folder / TOKENIZER).read_text(encoding="utf-8"), self.special_tokens)


def keras_hub_backbone(folder: Path) -> Any:
    # Without a dtype, the program's global Keras policy would round the embeddings.
    return keras_hub.models.Backbone.from_preset(str(folder.resolve()), dtype="float32")

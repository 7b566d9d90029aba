"""A small dual encoder that stands in for a large one."""

from typing import TYPE_CHECKING, Annotated, Any

import msgspec
import numpy as np

from natcat_tf.models.dual_encoder import DualEncoder, DualEncoderConfig
from natcat_tf.system.lazy import ops
from natcat_tf.text.arrays import Tensor
from natcat_tf.text.tokenizer import Tokenizer

if TYPE_CHECKING:
    from natcat_tf.backbones.encoder import Encoder


class StudentConfig(DualEncoderConfig, frozen=True, tag="student"):
    trained_by = "student"

    layers: Annotated[int, msgspec.Meta(ge=1)] = 3

    def network(self, encoder: Encoder, tokenizer: Tokenizer) -> Student:
        return Student(encoder, tokenizer, **msgspec.structs.asdict(self))


class Student(DualEncoder):
    """The backbone's lowest `layers` blocks, and a linear map into the teacher's space."""

    def __init__(self, encoder: Encoder, tokenizer: Tokenizer, *, layers: int, **options: Any):
        if layers > len(encoder.blocks):
            raise ValueError(f"Expected at most {len(encoder.blocks)} layers. Received: {layers}")
        super().__init__(encoder, tokenizer, **options)
        encoder.blocks = encoder.blocks[:layers]
        self.add_head_weight("projection", (encoder.hidden_dim,) * 2, "identity")
        self.add_head_weight("offset", (encoder.hidden_dim,), "zeros")
        for layer in self._frozen_layers():
            layer.trainable = False

    def idle_weights(self) -> list[Any]:
        frozen = [weight for layer in self._frozen_layers() for weight in layer.weights]
        return super().idle_weights() + frozen

    def _frozen_layers(self) -> list[Any]:
        """The vocabulary's table is most of the weights, and stays the public backbone's."""
        backbone = self.encoder.backbone
        return [backbone.token_embedding, *backbone.transformer_layers[len(self.encoder.blocks) :]]

    def project(self, pooled: Tensor) -> Tensor:
        return ops.matmul(ops.normalize(pooled), self.head["projection"]) + self.head["offset"]

    def trained_weights(self) -> dict[str, np.ndarray]:
        """The blocks' are in half precision, which halves the model's size."""
        frozen = {f"backbone.{w.path}" for w in self.encoder.backbone.non_trainable_weights}
        return {
            name: value.astype("float16") if name.startswith("backbone.") else value
            for name, value in super().trained_weights().items()
            if name not in frozen
        }

"""What the kinds' networks have in common, and what runs them."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from natcat_tf.system.lazy import keras, ops
from natcat_tf.text.arrays import Tensor
from natcat_tf.text.tokenizer import Tokenizer

if TYPE_CHECKING:
    from natcat_tf.backbones.encoder import Encoder

type Signature = list[tuple[tuple[int | None, ...], str]]  # Each input's shape and dtype.
type Weights = dict[str, np.ndarray]
type Traits = dict[str, Any]


class Network:
    """Maps token ids, padded with `PAD` and free of special tokens, to logits or vectors.

    Its maths is in `keras.ops`. It holds its weights in `layer` rather than being a Keras layer,
    so that its kind's module can be imported without Keras.
    """

    label_prefix = ""  # Goes before a label's words when they are tokenized.
    shares_labels = False  # Whether `call` takes one list of labels for all its texts.
    float32_layers: Sequence[str] = ()  # The dense layers that int8 leaves as they are.

    def __init__(self, encoder: Encoder, tokenizer: Tokenizer) -> None:
        self.encoder, self.tokenizer = encoder, tokenizer
        self.layer = keras.Layer(dtype="float32")
        self.layer.encoder, self.layer.head = encoder, {}
        self.head: dict[str, Any] = self.layer.head

    def __call__(self, *inputs: Tensor, seed: Tensor = None) -> Tensor:
        """What training differentiates. Dropout is on when there is a `seed`."""
        return self.call(*map(ops.convert_to_tensor, inputs), seed=seed)

    def call(self, *inputs: Any, **options: Any) -> Tensor:
        raise NotImplementedError

    def infer(self, *inputs: Any, **options: Any) -> Tensor:
        """What a `Runtime` runs: one float32 row for each row of the inputs."""
        return self.call(*inputs)

    def signature(self) -> Signature:
        """The inputs of `infer`."""
        raise NotImplementedError

    def traits(self) -> Traits:
        """What its engine must know to run it without Keras, as values that JSON can hold."""
        return {
            "hidden_dim": self.encoder.hidden_dim,
            "vocabulary_size": self.encoder.backbone.vocabulary_size,
            "label_prefix": self.label_prefix,
        }

    @property
    def weights(self) -> list[Any]:
        return self.layer.weights

    @property
    def trainable_weights(self) -> list[Any]:
        """Users' checkpoints number the weights in this order."""
        return self.layer.trainable_weights

    def idle_weights(self) -> list[Any]:
        """Those that fine-tuning a classifier leaves alone, since its features never use them."""
        return [weight for weight in self.encoder.backbone.weights if "pooled_dense" in weight.path]

    def add_head_weight(self, name: str, shape: tuple[int, ...], initializer: Any) -> None:
        self.head[name] = self.layer.add_weight(shape=shape, initializer=initializer, name=name)

    def label_ids(self, words: list[str]) -> list[list[int]]:
        return self.tokenizer([self.label_prefix + label for label in words])

    def trained_weights(self) -> dict[str, np.ndarray]:
        head = {f"head.{name}": np.asarray(weight.numpy()) for name, weight in self.head.items()}
        return self.encoder.trained_weights() | head

    def apply_trained_weights(self, weights: Mapping[str, np.ndarray]) -> None:
        self.encoder.apply_trained_weights(weights)
        for name, weight in self.head.items():
            weight.assign(weights[f"head.{name}"])


def combined_weights(start: Weights, trained: Weights) -> Weights:
    """Both changes to the backbone. Adapters that lie side by side add up when merged."""
    if any(name.startswith("backbone.") for name in trained):
        return trained
    both = start | trained
    for name in start.keys() & trained.keys():
        if name.startswith("lora."):
            axis = 1 if name.endswith(".down") else 0
            both[name] = np.concatenate([start[name], trained[name]], axis)
    return both


class Runtime(Protocol):
    """Runs a network's `infer`, in LiteRT or in TensorFlow."""

    tokenizer: Tokenizer
    traits: Traits
    batch_tokens: int  # How many suit one batch.
    batch_padding: int  # How many of those may be padding.

    @property
    def network(self) -> Network:
        """Asking for it may start TensorFlow."""

    def map(self, batches: Sequence[Sequence[np.ndarray]]) -> list[np.ndarray]:
        """The output for each batch of inputs."""

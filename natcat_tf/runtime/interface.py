"""What the engine needs of a runtime."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol

import numpy as np

from natcat_tf.text.tokenizer import Tokenizer
from natcat_tf.models.traits import Traits

if TYPE_CHECKING:
    from natcat_tf.models.network import Network

Ids = list[int]


class Runtime(Protocol):
    """Rows of ids may have any length. An empty one gives zeros."""

    tokenizer: Tokenizer
    traits: Traits

    @property
    def network(self) -> "Network": ...

    def text_vectors(self, texts: Sequence[Ids]) -> np.ndarray: ...

    def label_vectors(self, labels: Sequence[Ids]) -> np.ndarray: ...

    def scorer_logits(self, texts: Sequence[Ids], labels: Sequence[Ids]) -> np.ndarray: ...

"""What a caller must know of a network, so that it can run one without Keras."""

from typing import Literal

import msgspec


class Traits(msgspec.Struct, frozen=True, kw_only=True):
    layout: Literal["dual", "one_pass", "pair"]
    hidden_dim: int
    label_prefix: str = ""
    # The rest are a dual encoder's.
    text_opening: list[int] = []
    label_opening: list[int] = []
    scale: float = 1.0
    even_cosine: float = 0.0

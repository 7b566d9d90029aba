"""The kinds of model."""

import functools
import operator
import pkgutil
from typing import TYPE_CHECKING

from natcat_tf.models.kind import Kind

KINDS: list[type[Kind]] = [
    pkgutil.resolve_name(f"{__package__}.{name}")
    for name in (
        "dual_encoder:DualEncoderConfig",
        "student:StudentConfig",
        "binary_scorer:BinaryScorerConfig",
        "sense_fusion:SenseFusionConfig",
        "ensemble:EnsembleConfig",
        "cascade:CascadeConfig",
        "language_model:LanguageModelConfig",
    )
]

if TYPE_CHECKING:
    AnyKind = Kind
else:
    AnyKind = functools.reduce(operator.or_, KINDS)  # msgspec tells them apart by their tags.

"""SavedModels for TF Serving: raw strings in, answers out."""

from natcat_tf.export.fixed_labels import export_fixed
from natcat_tf.export.open_labels import export_open

__all__ = ["export_fixed", "export_open"]

"""SavedModels for TF Serving: raw strings in, answers out."""

from natcat_tf.storage.export.fixed_labels import export_fixed
from natcat_tf.storage.export.open_labels import export_open

__all__ = ["export_fixed", "export_open"]

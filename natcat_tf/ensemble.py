"""Several models as one classifier."""

from natcat_tf.classifiers.ensembles import open_ensemble as Ensemble

__all__ = ["Ensemble"]

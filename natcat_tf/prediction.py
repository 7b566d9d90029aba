"""What classifying gives back."""

from natcat_tf.classifiers.prediction import Prediction

__all__ = ["Prediction"]

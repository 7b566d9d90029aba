"""The files in a saved model's folder."""

from natcat_tf.backbones.family import BACKBONE_FILES

MANIFEST = "manifest.json"
WEIGHTS = "weights.safetensors"  # What training changed.
HEAD = "head.safetensors"  # A fixed-label classifier's map from features to logits.
LESSONS = "lessons.safetensors"  # What an adapted classifier needs to go on learning.
QUESTIONS = "questions.json"  # The labels of each, where a model answers several.
CATEGORIES = "categories.tsv"  # What `tag` chooses from.
OWN_BACKBONE = tuple(f"backbone/{name}" for name in BACKBONE_FILES)

"""`Classifier`, `FixedClassifier`, and what goes into and comes out of them."""

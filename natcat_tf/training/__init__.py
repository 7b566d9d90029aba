"""Recipes, data, and the one tf.distribute loop. Start at `natcat_tf.training.run.train`."""

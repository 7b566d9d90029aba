"""Where training runs, chosen from the hardware and `TF_CONFIG`."""

import tensorflow as tf

from natcat_tf.system.gpu import prepare_gpu


def choose_strategy() -> tf.distribute.Strategy:
    """Call this before any other TensorFlow work: workers cannot connect afterwards."""
    prepare_gpu()
    if tf.distribute.cluster_resolver.TFConfigClusterResolver().cluster_spec().jobs:
        return tf.distribute.MultiWorkerMirroredStrategy()
    devices = tf.config.list_logical_devices("GPU") or tf.config.list_logical_devices("CPU")
    if len(devices) > 1:
        return tf.distribute.MirroredStrategy(devices)
    return tf.distribute.OneDeviceStrategy(devices[0].name)


def is_chief(strategy: tf.distribute.Strategy) -> bool:
    """Whether this process writes the checkpoints and the model."""
    return not isinstance(strategy, tf.distribute.MultiWorkerMirroredStrategy) or bool(
        strategy.extended.should_checkpoint
    )


def choose_precision(requested: str) -> str:
    if requested != "auto":
        return requested
    return "mixed_float16" if tf.config.list_logical_devices("GPU") else "float32"


def describe(strategy: tf.distribute.Strategy, precision: str) -> str:
    devices = ", ".join(strategy.extended.worker_devices)
    name = type(strategy).__name__.replace("CollectiveAllReduce", "MultiWorkerMirrored")
    return (
        f"Training with {name} on {devices} "
        f"({strategy.num_replicas_in_sync} in all), in {precision}"
    )

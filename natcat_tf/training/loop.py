"""The one training loop, on any `tf.distribute` strategy."""

import contextlib
import math
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, Protocol

import keras
import numpy as np
import tensorflow as tf
from tqdm.auto import tqdm

from natcat_tf.models.network import Network
from natcat_tf.training import checkpoints
from natcat_tf.training.devices import is_chief
from natcat_tf.training.recipe import Training


class Objective(Protocol):
    """What is learnt: a batch for each step, and what to minimise on it."""

    def __len__(self) -> int: ...

    def parts_at(self, step: int, parts: int) -> Sequence[Sequence[np.ndarray]]:
        """The step's batch, cut into equal parts. Each is the arrays that `losses` takes."""

    def losses(self, *arrays: Any, seed: tf.Tensor) -> tf.Tensor:
        """A loss for each text of a part."""


class _Adam(keras.optimizers.Adam):
    """Takes gradients that are already summed over devices.

    Keras sums them only after clipping them and checking for overflow, so its devices can disagree.
    The method is private, so a test holds Keras to it.
    """

    def _all_reduce_sum_gradients(self, gradients_and_weights: Any) -> Any:
        return gradients_and_weights


@contextlib.contextmanager
def _deferring_sigterm() -> Iterator[threading.Event]:
    """A scheduler sends it shortly before it takes the machine. It acts when the block ends."""
    arrived, previous = threading.Event(), signal.getsignal(signal.SIGTERM)
    if threading.current_thread() is not threading.main_thread() or previous == signal.SIG_IGN:
        yield arrived
        return
    signal.signal(signal.SIGTERM, lambda *_: arrived.set())
    try:
        yield arrived
    finally:
        signal.signal(signal.SIGTERM, previous or signal.SIG_DFL)
    if arrived.is_set():
        signal.raise_signal(signal.SIGTERM)
        raise SystemExit(128 + signal.SIGTERM)  # The program's own handler let it go on.


class Trainer:
    """Updates `network`, which must have been built in `strategy.scope()`.

    Batches, dropout and the learning rate are functions of the step, so the weights and the
    optimizer's state are all that a run needs to resume. Every worker makes the same batch and
    takes its own rows, so the update does not depend on how many devices share the work.
    """

    def __init__(
        self,
        network: Network,
        settings: Training,
        objective: Objective,
        strategy: tf.distribute.Strategy,
    ) -> None:
        self.network, self.settings, self.strategy = network, settings, strategy
        self.objective, self.steps = objective, len(objective)
        self.parts = strategy.num_replicas_in_sync * settings.accumulation
        if settings.batch_size % self.parts:
            raise ValueError(
                f"Expected a batch_size that divides by {self.parts} (devices × accumulation). "
                f"Received: {settings.batch_size}"
            )
        self.weights = [weight.value for weight in network.trainable_weights]
        with strategy.scope():
            self.optimizer = self._optimizer()
            self.optimizer.build(network.trainable_weights)
        self.state = [*network.trainable_weights, *self.optimizer.variables]
        self._update: Callable[..., tf.Tensor] | None = None

    def _optimizer(self) -> keras.Optimizer:
        settings = self.settings
        warmup = math.ceil(settings.warmup * self.steps)

        def rate() -> tf.Tensor:
            step = tf.cast(adam.iterations, tf.float32)
            rising, falling = (
                (step + 1) / max(warmup, 1),
                (self.steps - step) / max(self.steps - warmup, 1),
            )
            return settings.learning_rate * tf.minimum(1.0, tf.minimum(rising, falling))

        adam = _Adam(rate, name="adam", epsilon=1e-8, global_clipnorm=1.0)
        if self.network.encoder.block_dtype == "float16":
            return keras.optimizers.LossScaleOptimizer(adam, initial_scale=2.0**10)
        return adam

    def run(self, folder: Path, key: str) -> None:
        """Trains to the last step, from the checkpoint in `folder` if there is one."""
        folder.mkdir(parents=True, exist_ok=True)
        start = checkpoints.restore(folder, key, self.state)
        chief = is_chief(self.strategy)
        board = tf.summary.create_file_writer(str(folder / "logs")) if chief else None
        smoothed = None
        with (
            _deferring_sigterm() as terminated,
            tqdm(
                total=self.steps,
                initial=start,
                unit=" steps",
                mininterval=5,
                smoothing=0.02,
                disable=not chief,
            ) as bar,
        ):
            for step in range(start, self.steps):
                loss = self.step(step)
                smoothed = loss if smoothed is None else 0.95 * smoothed + 0.05 * loss
                bar.set_postfix(loss=f"{smoothed:.3f}", refresh=False)
                bar.update()
                if board:
                    with board.as_default():
                        tf.summary.scalar("loss", loss, step)
                stops = terminated.is_set()
                # The first shows at once that the disk takes them.
                due = (step + 1) % self.settings.checkpoint_every == 0 or step in (
                    0,
                    self.steps - 1,
                )
                if chief and (due or stops):
                    checkpoints.save(folder, key, self.state, step + 1)
                if stops:
                    break
        if board:
            board.close()

    def step(self, step: int) -> float:
        """One update. Gives the batch's mean loss."""
        seeds = [
            [step * self.parts + part + 1, self.settings.seed << 12] for part in range(self.parts)
        ]
        columns = [
            *map(np.stack, zip(*self.objective.parts_at(step, self.parts), strict=True)),
            np.array(seeds, np.int32),
        ]
        if self._update is None:
            any_size = [
                tf.TensorSpec([None] * column.ndim, column.dtype) for column in columns[:-1]
            ]
            signature = [*any_size, tf.TensorSpec([self.parts, 2], tf.int32)]
            self._update = tf.function(self._distributed_update, signature, autograph=False)
        loss = float(self._update(*columns))
        if not math.isfinite(loss):
            raise ValueError(f"The loss became {loss} at step {step}; lower the learning_rate.")
        return loss

    def _distributed_update(self, *columns: tf.Tensor) -> tf.Tensor:
        losses = self.strategy.run(self._replica_update, args=(columns,))
        return self.strategy.reduce("SUM", losses, axis=None)

    @tf.autograph.experimental.do_not_convert
    def _replica_update(self, columns: tuple[tf.Tensor, ...]) -> tf.Tensor:
        replica = tf.distribute.get_replica_context()
        first = replica.replica_id_in_sync_group * self.settings.accumulation

        def accumulate(index: Any, loss: tf.Tensor, sums: list[tf.Tensor]) -> tuple:
            part_loss, gradients = self._gradients(*(column[first + index] for column in columns))
            return index + 1, loss + part_loss, list(map(tf.add, sums, gradients, strict=False))

        totals = (0, tf.zeros(()), [tf.zeros(weight.shape) for weight in self.weights])
        if self.settings.accumulation == 1:
            totals = accumulate(*totals)
        else:  # One part at a time, so that only one part's activations are in memory.
            totals = tf.while_loop(
                lambda index, *_: index < self.settings.accumulation,
                accumulate,
                totals,
                parallel_iterations=1,
            )
        _, loss, gradients = totals
        self.optimizer.apply(replica.all_reduce("SUM", gradients), self.network.trainable_weights)
        return loss

    def _gradients(self, *columns: tf.Tensor) -> tuple[tf.Tensor, list[tf.Tensor]]:
        with tf.GradientTape() as tape:
            losses = self.objective.losses(*columns[:-1], seed=columns[-1])
            loss = tf.reduce_sum(losses) / self.settings.batch_size
            scaled = self.optimizer.scale_loss(loss)
        gradients = tape.gradient(scaled, self.weights, unconnected_gradients="zero")
        return loss, [tf.convert_to_tensor(gradient) for gradient in gradients]

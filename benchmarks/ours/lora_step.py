"""A LoRA step in our `Trainer`."""

import itertools
from dataclasses import dataclass
from typing import Any

from benchmarks import lora_job
from benchmarks.checkpoints import E5_BASE, snapshot
from natcat_tf.models.dual_encoder import DualEncoderConfig
from natcat_tf.models.network import Network
from natcat_tf.training.batch import Batch
from natcat_tf.training.devices import choose_strategy
from natcat_tf.training.loop import Trainer
from natcat_tf.training.loss import text_losses
from natcat_tf.training.recipe import Training

SETTINGS = Training(batch_size=lora_job.BATCH, softmax_loss=1, precision="mixed_bfloat16")


@dataclass
class OneBatch:
    network: Network
    batch: Batch

    def __len__(self) -> int:
        return 1000

    def parts_at(self, step: int, parts: int) -> list[Batch]:
        return self.batch.split(parts)

    def losses(self, *arrays: Any, seed: Any) -> Any:
        return text_losses(self.network(*arrays[:2], seed=seed), arrays[2], SETTINGS)


def main() -> None:
    strategy = choose_strategy()
    config = DualEncoderConfig(text_prompt="query:", label_prompt="query:", scale=50.0)
    with strategy.scope():
        network = config.build(snapshot(E5_BASE), dtype=SETTINGS.precision)
        network.encoder.add_lora(lora_job.RANK, seed=1, top_layers=lora_job.TOP_LAYERS)
    text_ids, label_ids, targets = lora_job.batch(network.tokenizer)
    batch = Batch(text_ids, label_ids, targets, taught=targets)  # No teacher is heeded.
    trainer = Trainer(network, SETTINGS, OneBatch(network, batch), strategy)
    steps = itertools.count()
    weights = sum(weight.numpy().size for weight in network.trainable_weights)
    lora_job.time_steps(lambda: trainer.step(next(steps)), weights)


if __name__ == "__main__":
    main()

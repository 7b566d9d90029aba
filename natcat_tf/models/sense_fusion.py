"""The supervised model that attends over WordNet's glosses (PWSD §2.3)."""

import copy
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import msgspec
import numpy as np

from natcat_tf.models.engine import Engine
from natcat_tf.models.kind import Kind, Parts
from natcat_tf.models.network import Network, Signature, Traits
from natcat_tf.system.lazy import ops
from natcat_tf.text.arrays import Tensor
from natcat_tf.text.padding import is_token, join
from natcat_tf.text.tokenizer import Tokenizer

if TYPE_CHECKING:
    from natcat_tf.backbones.encoder import Encoder


INVENTORY = "inventory.csv"  # A model's copy of a user's senses and domains.


class SenseFusionConfig(Kind, frozen=True, tag="sense_fusion"):
    takes_labels = False
    shows_senses = True
    trained_by = "supervised"

    # The others are controls: WordNet's first senses, the fusion layers alone, and neither.
    senses: Literal["pwsd", "first", "masked", "none"] = "pwsd"
    inventory: str = "lexnames"  # Or "csi", or a table of senses and domains.
    nouns: Literal["lookup", "spacy"] = "lookup"
    max_senses: Annotated[int, msgspec.Meta(ge=1, le=512)] = 32
    max_tokens: Annotated[int, msgspec.Meta(ge=3, le=512)] = 256  # With [CLS] and [SEP].
    feed_forward: Annotated[int, msgspec.Meta(ge=1, le=8)] = 1  # Its width, in hidden sizes.

    @property
    def reads_senses(self) -> bool:
        return self.senses in ("pwsd", "first")

    @property
    def non_commercial(self) -> bool:
        return self.senses == "pwsd" and self.inventory == "csi"

    def with_paths_under(self, folder: Path) -> SenseFusionConfig:
        is_file = self.inventory not in ("csi", "lexnames")
        return copy.replace(self, inventory=str(folder / self.inventory)) if is_file else self

    def network(self, encoder: Encoder, tokenizer: Tokenizer) -> SenseFusion:
        return SenseFusion(
            encoder,
            tokenizer,
            fuses=self.senses != "none",
            max_tokens=self.max_tokens,
            feed_forward=self.feed_forward,
        )

    def engine(self, parts: Parts) -> Engine:
        # Imported only now, since the inventories' readers slow every other kind's start.
        from natcat_tf.models.sense_engine import SenseEngine, gloss_encoder
        from natcat_tf.senses.finder import SenseFinder
        from natcat_tf.senses.gloss_vectors import GlossVectors
        from natcat_tf.senses.inventories import BUILT_IN

        files, inventory = parts.files, self.inventory
        if inventory not in BUILT_IN:  # A manifest may name no file but the model's own.
            if inventory != INVENTORY or not files.has(INVENTORY):
                raise files.damaged(
                    f"Expected the inventory csi, lexnames or a listed {INVENTORY}. "
                    f"Received: {inventory!r:.100}"
                )
            inventory = str(files.path(INVENTORY))
        finder = SenseFinder(self.senses, self.nouns, inventory, self.max_senses)
        runtime = parts.runtime()
        encode = gloss_encoder(lambda: parts.untrained(GLOSS_READER))
        vectors = GlossVectors(files.backbone_checksums, runtime.traits["hidden_dim"], encode)
        return SenseEngine(runtime, finder, vectors, non_commercial=self.non_commercial)


GLOSS_READER = SenseFusionConfig(senses="none")  # Untrained, it gives the backbone's [CLS] state.


class SenseFusion(Network):
    """Maps a text and its glosses' vectors to one vector, which a linear head classifies.

    Args:
        fuses: without it, the vector is the text's [CLS] state: the paper's baseline.
        max_tokens: where a text is cut, counting the two special tokens.
        feed_forward: the width of the feed-forward networks, in hidden sizes.
    """

    def __init__(
        self,
        encoder: Encoder,
        tokenizer: Tokenizer,
        *,
        fuses: bool = True,
        max_tokens: int = 256,
        feed_forward: int = 1,
    ) -> None:
        from natcat_tf.models.sense_attention import SenseAttention

        super().__init__(encoder, tokenizer)
        self.fuses, self.text_tokens = fuses, max_tokens - 2
        hidden, heads = encoder.hidden_dim, encoder.blocks[0].num_heads
        names = ("senses", "fusion") if fuses else ()
        self.stages = {name: SenseAttention(hidden, heads, feed_forward * hidden) for name in names}
        self.layer.stages = self.stages
        for name, stage in self.stages.items():
            self.head.update({f"{name}.{part}": weight for part, weight in stage.parts.items()})

    def prepare_to_train(self, labels: int, seed: int) -> None:
        """Draws the new layers' weights, and adds the head that `logits` uses."""
        random = np.random.default_rng(seed)
        for stage in self.stages.values():
            stage.randomise(random)
        self.label_weights = self.layer.add_weight((self.encoder.hidden_dim, labels), "zeros")
        self.label_bias = self.layer.add_weight((labels,), "zeros")

    def logits(self, vectors: Tensor) -> Tensor:
        return ops.matmul(vectors, self.label_weights) + self.label_bias

    def call(
        self, text_ids: Tensor, glosses: Tensor, present: Tensor, seed: Tensor = None
    ) -> tuple[Tensor, Tensor]:
        """Vectors [texts, hidden], and the attention [texts, senses] that each sense got.

        `glosses` is [texts, senses, hidden], with padding wherever `present` is false.
        """
        first, others = self.read(text_ids[:, : self.text_tokens], seed)
        if not self.fuses:
            return first, ops.zeros_like(present, "float32")
        senses, attention = self.stages["senses"](others, glosses, present)
        both = ops.stack([first, senses], axis=1)  # Formula 9.
        # The head reads the text's place, so the other place's query is never needed.
        fused, _ = self.stages["fusion"](first, both, ops.ones((1, 2), "bool"))
        return fused, attention

    def infer(self, text_ids: Tensor, *senses: Tensor) -> Tensor:
        """Each text's vector, and then its attention. Unless it fuses, it takes no senses."""
        if not self.fuses:
            return self.read(text_ids)[0]
        return ops.concatenate(self.call(text_ids, *senses), axis=1)

    def signature(self) -> Signature:
        glosses: Signature = [((None, None, self.encoder.hidden_dim), "float32")]
        senses = [*glosses, ((None, None), "bool")] if self.fuses else []
        return [((None, None), "int32"), *senses]

    def traits(self) -> Traits:
        return super().traits() | {"text_tokens": self.text_tokens, "fuses": self.fuses}

    def read(self, ids: Tensor, seed: Tensor = None) -> tuple[Tensor, Tensor]:
        """The [CLS] state (formulas 2 and 4), and the sum of the other states (formula 7)."""
        ids = join([self.tokenizer.start_id], ids, [self.tokenizer.end_id])
        states, _ = self.encoder(ids, seed=seed)
        others = ops.logical_and(is_token(ids), ops.arange(ops.shape(ids)[1]) > 0)
        return states[:, 0], ops.sum(states * ops.expand_dims(ops.cast(others, "float32"), 2), 1)

    def trained_weights(self) -> dict[str, np.ndarray]:
        """The fusion layers outweigh the adapters, so they are kept in half precision."""
        return {
            name: array.astype(np.float16) if name.startswith("head.") else array
            for name, array in super().trained_weights().items()
        }

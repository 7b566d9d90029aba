"""Runs a KerasHub GPT-2 backbone with the encoders' attention, LoRA and dropout."""

from keras import ops

from natcat_tf.backbones.block import Block, Dropout, KeysAndValues
from natcat_tf.backbones.encoder import Encoder
from natcat_tf.text.arrays import Tensor


class DecoderBlock(Block):
    """Normalizes first. The residual stream is too wide for 16 bits, so it stays in float32."""

    def __call__(
        self, x: Tensor, attention_bias: Tensor, memory: KeysAndValues | None, dropout: Dropout
    ) -> tuple[Tensor, KeysAndValues]:
        batch, tokens, hidden = ops.shape(x)
        x = ops.reshape(ops.cast(x, "float32"), (-1, hidden))
        normal = ops.cast(self.attention_norm(x), attention_bias.dtype)
        attended, memory = self.attend(normal, batch, tokens, attention_bias, memory, dropout)
        x += ops.cast(dropout(attended), "float32")
        normal = ops.cast(self.output_norm(x), attention_bias.dtype)
        inner = ops.gelu(self.dense["intermediate"](normal), approximate=True)
        x += ops.cast(dropout(self.dense["output"](inner)), "float32")
        return ops.reshape(x, (batch, tokens, hidden)), memory


class Decoder(Encoder):
    block_type = DecoderBlock

"""The attacker A: the encoder's structure without a message. The DAE has it too."""

import flax.linen as nn
from jaxtyping import Array, Bool, Int

from jaxwm.nets.choices import (
    Choice,
    Distribution,
    Options,
    TiedOutput,
    embedding_init,
    gradient_path,
)
from jaxwm.nets.transformer import Reader, Shape, Writer, mean_state

_COPY_BIAS = 4.0  # Most tokens arrive unchanged.


class Attacker(nn.Module):
    shape: Shape
    vocab_size: int
    word_dropout: float = 0.0
    train: bool = False

    @nn.compact
    def __call__(
        self,
        ids: Int[Array, " T"],
        valid: Bool[Array, " T"],
        options: Options,
        source: Choice | None = None,
    ) -> Distribution:
        """Its belief about the original text. Gradients reach `source`, which chose `ids`."""
        table = self.param("table", embedding_init, (self.vocab_size, self.shape.width))
        embedded = table[ids] if source is None else table[ids] + gradient_path(source, table)
        drop = nn.Dropout(self.word_dropout, broadcast_dims=(1,), deterministic=not self.train)
        embedded = drop(embedded)
        states = Reader(self.shape, self.train)(embedded, valid)
        writer = Writer(self.shape, self.train)
        written = writer(embedded, states, mean_state(states, valid), valid)
        return TiedOutput(self.shape.dtype, _COPY_BIAS)(written, table, ids, options)

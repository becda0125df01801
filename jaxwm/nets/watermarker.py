"""The encoder f and the decoder phi, which share their embeddings and their reading stack."""

from typing import NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int

from jaxwm.nets.choices import Distribution, Options, TiedOutput, embedding_init
from jaxwm.nets.layers import Dense
from jaxwm.nets.transformer import Reader, Shape, Writer, mean_state, pool


class Decoded(NamedTuple):
    """Logits for each bit, and for the message as one label."""

    bits: Float[Array, " M"]
    label: Float[Array, " 2**M"]


class Watermarker(nn.Module):
    """With `informed`, the encoder is told how far the unmarked text is from each bit."""

    shape: Shape
    vocab_size: int
    bits: int
    side_info: bool
    informed: bool
    copy_bias: float
    train: bool = False

    def setup(self) -> None:
        shape = self.shape
        self.table = self.param("table", embedding_init, (self.vocab_size, shape.width))
        self.frozen_mark = self.param("frozen_mark", nn.initializers.zeros, (1, shape.width))
        self.reader = Reader(shape, self.train)
        self.message_in = Dense(shape.width)
        self.writer = Writer(shape, self.train)
        self.output = TiedOutput(shape.dtype, self.copy_bias)
        self.join = Dense(shape.width, shape.dtype)
        self.message_out = Dense(self.bits + 2**self.bits)

    def encode(
        self,
        ids: Int[Array, " T"],
        valid: Bool[Array, " T"],
        must_copy: Bool[Array, " T"],
        options: Options,
        message: Bool[Array, " M"],
    ) -> tuple[Distribution, Float[Array, " D"]]:
        """The distribution of the marked text X, and the encoding U."""
        embedded = self.table[ids] + must_copy[:, None] * self.frozen_mark
        states = self.reader(embedded, valid)
        wanted = 2.0 * message - 1.0
        if self.informed:
            host = self.table[ids]
            agreement = wanted * jax.lax.stop_gradient(self.decode(host, host, valid).bits)
            wanted = jnp.concatenate([wanted, wanted * jax.nn.softplus(1 - agreement)])
        encoding = mean_state(states, valid) + nn.relu(self.message_in(wanted))
        written = self.writer(embedded, states, encoding, valid)
        return self.output(written, self.table, ids, options), encoding

    def decode(
        self,
        received: Float[Array, "T D"],
        reference: Float[Array, "T D"] | None,
        valid: Bool[Array, " T"],
    ) -> Decoded:
        """Reads an embedded text. `reference` embeds the original as far as K tells it."""
        if self.side_info and reference is not None:
            # A linear map of both embeddings, in the basis in which changes stand out.
            received = self.join(jnp.concatenate([received, received - reference], axis=-1))
        logits = self.message_out(pool(self.reader(received, valid), valid))
        return Decoded(logits[: self.bits], logits[self.bits :])

    def __call__(self, ids: Array, valid: Array, options: Options) -> Decoded:
        """Touches every parameter, for `init`."""
        self.encode(ids, valid, ~valid, options, jnp.zeros(self.bits, bool))
        return self.decode(self.table[ids], self.table[ids], valid)

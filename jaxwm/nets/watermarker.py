"""The encoder f and the decoder phi, which share their embeddings and their reading stack."""

from typing import NamedTuple

import flax.linen as nn
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int

from jaxwm.nets.carrier import carried, tilt
from jaxwm.nets.choices import Distribution, Options, TiedOutput, embedding_init
from jaxwm.nets.layers import Dense
from jaxwm.nets.transformer import Reader, Shape, Writer, mean_state, pool


class Decoded(NamedTuple):
    """Logits for each bit, and for the message as one label."""

    bits: Float[Array, " M"]
    label: Float[Array, " 2**M"]


class Watermarker(nn.Module):
    """The paper's pair, to which `carrier` adds the linear code of `nets.carrier`."""

    shape: Shape
    vocab_size: int
    bits: int
    side_info: bool
    carrier: bool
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
        reference: Float[Array, "T D"] | None,
    ) -> tuple[Distribution, Float[Array, " D"]]:
        """The distribution of the marked text X, and the encoding U."""
        host, wanted = self.table[ids], 2.0 * message - 1.0
        embedded = host + must_copy[:, None] * self.frozen_mark
        states = self.reader(embedded, valid)
        encoding = mean_state(states, valid) + nn.relu(self.message_in(wanted))
        states = self.writer(embedded, states, encoding, valid)
        written = self.output(states, self.table, ids, options)
        if self.carrier:
            values = self._carrier(self.table)[options.candidates]
            reading = self.decode(host, reference, valid).bits
            written = tilt(written, values, valid, reading, wanted)
        return written, encoding

    def decode(
        self,
        received: Float[Array, "T D"],
        reference: Float[Array, "T D"] | None,
        valid: Bool[Array, " T"],
    ) -> Decoded:
        """Reads an embedded text. `reference` embeds the original as far as K tells it."""
        signal = received
        if self.side_info and reference is not None:
            # A linear map of both embeddings, in the basis in which changes stand out.
            signal = received - reference
            received = self.join(jnp.concatenate([received, signal], axis=-1))
        logits = self.message_out(pool(self.reader(received, valid), valid))
        bits = logits[: self.bits]
        if self.carrier:
            bits = bits + carried(self._carrier(signal), valid)
        return Decoded(bits, logits[self.bits :])

    def _carrier(self, embedded: Float[Array, "N D"]) -> Float[Array, "N M"]:
        return embedded[:, -self.bits :] * self.shape.width**0.5

    def __call__(self, ids: Array, valid: Array, options: Options) -> Decoded:
        """Touches every parameter, for `init`."""
        self.encode(ids, valid, ~valid, options, jnp.zeros(self.bits, bool), self.table[ids])
        return self.decode(self.table[ids], self.table[ids], valid)

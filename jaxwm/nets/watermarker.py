"""The encoder f and the decoder phi, which share their embeddings and their reading stack."""

from typing import NamedTuple

import flax.linen as nn
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int

from jaxwm.nets.carrier import carried, tilt
from jaxwm.nets.choices import Distribution, Options, TiedOutput, embedding_init
from jaxwm.nets.layers import Dense
from jaxwm.nets.layout import Layout
from jaxwm.nets.transformer import Reader, Shape, Writer


class Decoded(NamedTuple):
    """Logits for each bit, and for the message as one label."""

    bits: Float[Array, "B M"]
    label: Float[Array, "B 2**M"]


class Watermarker(nn.Module):
    """The paper's pair, to which `carrier` adds the linear code of `nets.carrier`."""

    shape: Shape
    vocab_size: int
    bits: int
    side_info: bool
    carrier: bool
    copy_bias: float

    def setup(self) -> None:
        shape = self.shape
        self.table = self.param("table", embedding_init, (self.vocab_size, shape.width))
        self.frozen_mark = self.param("frozen_mark", nn.initializers.zeros, (1, shape.width))
        self.reader = Reader(shape)
        self.message_in = Dense(shape.width)
        self.writer = Writer(shape)
        self.output = TiedOutput(shape.dtype, self.copy_bias)
        self.join = Dense(shape.width, shape.dtype)
        self.message_out = Dense(self.bits + 2**self.bits)

    def encode(
        self,
        ids: Int[Array, " N"],
        texts: Layout,
        must_copy: Bool[Array, " N"],
        options: Options,
        message: Bool[Array, "B M"],
        reference: Float[Array, "N D"] | None,
    ) -> tuple[Distribution, Float[Array, "B D"]]:
        """The distribution of the marked text X, and the encoding U."""
        host, wanted = self.table[ids], 2.0 * message - 1.0
        embedded = host + must_copy[:, None] * self.frozen_mark
        states = self.reader(embedded, texts)
        encoding = texts.mean(states) + nn.relu(self.message_in(wanted))
        states = self.writer(embedded, states, encoding, texts)
        written = self.output(states, self.table, ids, options)
        if self.carrier:
            values = self._carrier(self.table)[options.candidates]
            reading = self.decode(host, reference, texts.reseeded()).bits
            written = tilt(written, values, texts, reading, wanted)
        return written, encoding

    def decode(
        self, received: Float[Array, "N D"], reference: Float[Array, "N D"] | None, texts: Layout
    ) -> Decoded:
        """Reads embedded texts. `reference` embeds the originals as far as K tells them."""
        signal = received
        if self.side_info and reference is not None:
            # A linear map of both embeddings, in the basis in which changes stand out.
            signal = received - reference
            received = self.join(jnp.concatenate([received, signal], axis=-1))
        logits = self.message_out(texts.pool(self.reader(received, texts)))
        bits = logits[:, : self.bits]
        if self.carrier:
            bits = bits + carried(texts.mean(self._carrier(signal)), texts)
        return Decoded(bits, logits[:, self.bits :])

    def _carrier(self, embedded: Float[Array, "N D"]) -> Float[Array, "N M"]:
        return embedded[:, -self.bits :] * self.shape.width**0.5

    def __call__(self, ids: Array, texts: Layout, options: Options) -> Decoded:
        """Touches every parameter, for `init`."""
        message = jnp.zeros((len(texts.valid), self.bits), bool)
        self.encode(ids, texts, ids < 0, options, message, self.table[ids])
        return self.decode(self.table[ids], self.table[ids], texts)

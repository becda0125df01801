"""The discriminator of Eq. (8)."""

import flax.linen as nn
from jaxtyping import Array, Bool, Float

from jaxwm.nets.layers import Dense
from jaxwm.nets.layout import Layout
from jaxwm.nets.transformer import Reader, Shape


class Discriminator(nn.Module):
    shape: Shape
    conditional: bool

    @nn.compact
    def __call__(
        self, embedded: Float[Array, "N D"], texts: Layout, message: Bool[Array, "B M"]
    ) -> Float[Array, " B"]:
        """The logit of each text being an original, and not one that carries `message`."""
        if self.conditional:
            condition = Dense(self.shape.width)(2.0 * message - 1.0) * self.shape.width**-0.5
            embedded = embedded + texts.each(condition)
        return Dense(1)(texts.pool(Reader(self.shape)(embedded, texts)))[:, 0]

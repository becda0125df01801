"""The discriminator of Eq. (8)."""

import flax.linen as nn
from jaxtyping import Array, Bool, Float

from jaxwm.nets.layers import Dense
from jaxwm.nets.transformer import Reader, Shape, pool


class Discriminator(nn.Module):
    shape: Shape
    conditional: bool
    train: bool = False

    @nn.compact
    def __call__(
        self, embedded: Float[Array, "T D"], valid: Bool[Array, " T"], message: Bool[Array, " M"]
    ) -> Float[Array, ""]:
        """The logit of the text being an original, and not one that carries `message`."""
        if self.conditional:
            condition = Dense(self.shape.width)(2.0 * message - 1.0) * self.shape.width**-0.5
            embedded = embedded + condition[None]
        return Dense(1)(pool(Reader(self.shape, self.train)(embedded, valid), valid))[0]

"""The statistics network T of Eq. (5)."""

import flax.linen as nn
import jax.numpy as jnp
from jaxtyping import Array, Float

from jaxwm.nets.layers import Dense
from jaxwm.nets.layout import Layout
from jaxwm.nets.transformer import Reader, Shape

# T is squashed into this range. The encoder plays against the estimate, and could otherwise drive
# it to minus infinity.
_LIMIT = 10.0


class Mine(nn.Module):
    """With `simple`, section 5.4's MLP on pooled embeddings; else a transformer comes first."""

    shape: Shape
    simple: bool

    def setup(self) -> None:
        width = self.shape.width
        self.join = Dense(width, self.shape.dtype)
        self.reader = Reader(self.shape)
        self.encoding_in, self.text_in = Dense(width), Dense(width)
        self.hidden, self.out = Dense(width, self.shape.dtype), Dense(1)

    def summarise(
        self, embedded: Float[Array, "N D"], reference: Float[Array, "N D"] | None, texts: Layout
    ) -> Float[Array, "B F"]:
        """One vector for each text and its side information."""
        if reference is not None:
            embedded = jnp.concatenate([embedded, embedded - reference], axis=-1)
        if self.simple:  # Scaled to about unit variance.
            return texts.mean(embedded) * jnp.sqrt(self.shape.width * texts.lengths())
        embedded = embedded if reference is None else self.join(embedded)
        return texts.mean(self.reader(embedded, texts))

    def score(
        self, encodings: Float[Array, "B D"], summaries: Float[Array, "B F"]
    ) -> Float[Array, "B B"]:
        """T for every pairing. The diagonal samples the joint, the rest the marginals."""
        joined = nn.relu(self.encoding_in(encodings)[:, None] + self.text_in(summaries)[None])
        scores = self.out(nn.relu(self.hidden(joined.reshape(-1, self.shape.width))))
        return _LIMIT * jnp.tanh(scores.reshape(joined.shape[:2]) / _LIMIT)

    def __call__(self, embedded: Array, reference: Array | None, texts: Layout) -> Array:
        """Touches every parameter, for `init`."""
        return self.score(embedded[:1], self.summarise(embedded, reference, texts))

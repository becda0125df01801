"""Dense layers in a chosen precision.

Every network of the game takes one text at a time; `jax.vmap` makes batches. Axes: T tokens,
D width, V vocabulary, C candidates for a token, M message bits, B texts.
"""

from typing import Any

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Float


def matmul(x: Float[Array, "*B I"], w: Float[Array, "I O"], dtype: Any) -> Float[Array, "*B O"]:
    """Multiplies in `dtype` and accumulates in float32, in the backward pass too."""
    half = jax.lax.DotAlgorithmPreset.BF16_BF16_F32
    return jnp.dot(x, w, precision=half if dtype == jnp.bfloat16 else None)


class Dense(nn.Module):
    features: int
    dtype: Any = jnp.float32

    @nn.compact
    def __call__(self, x: Float[Array, "*B I"]) -> Float[Array, "*B O"]:
        shape = (x.shape[-1], self.features)
        kernel = self.param("kernel", nn.initializers.xavier_uniform(), shape)
        bias = self.param("bias", nn.initializers.zeros, (self.features,))
        return matmul(x, kernel, self.dtype) + jnp.expand_dims(bias, range(x.ndim - 1))

"""Dense layers in a chosen precision.

Every network of the game takes one text at a time; `jax.vmap` makes batches. Axes: T tokens,
D width, V vocabulary, C candidates for a token, M message bits, B texts.
"""

import functools
from typing import Any

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Float


@functools.partial(jax.custom_vjp, nondiff_argnums=(2,))
def matmul(x: Float[Array, "*B I"], w: Float[Array, "I O"], dtype: Any) -> Float[Array, "*B O"]:
    """Multiplies in `dtype` and accumulates in float32, in the backward pass too."""
    return jnp.dot(x.astype(dtype), w.astype(dtype), preferred_element_type=jnp.float32)


def _matmul_forward(x: Array, w: Array, dtype: Any) -> tuple[Array, tuple[Array, Array]]:
    x, w = x.astype(dtype), w.astype(dtype)
    return matmul(x, w, dtype), (x, w)


def _matmul_backward(dtype: Any, inputs: tuple[Array, Array], g: Array) -> tuple[Array, Array]:
    x, w = inputs
    rows, g_rows = x.reshape(-1, w.shape[0]), g.reshape(-1, w.shape[1])
    return matmul(g, w.T, dtype), matmul(rows.T, g_rows, dtype)


matmul.defvjp(_matmul_forward, _matmul_backward)


class Dense(nn.Module):
    features: int
    dtype: Any = jnp.float32

    @nn.compact
    def __call__(self, x: Float[Array, "*B I"]) -> Float[Array, "*B O"]:
        shape = (x.shape[-1], self.features)
        kernel = self.param("kernel", nn.initializers.xavier_uniform(), shape)
        bias = self.param("bias", nn.initializers.zeros, (self.features,))
        return matmul(x, kernel, self.dtype) + jnp.expand_dims(bias, range(x.ndim - 1))

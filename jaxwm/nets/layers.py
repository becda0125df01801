"""Layers in a chosen precision, which keep as little as they can for the backward pass."""

import functools
from typing import Any

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Float

from jaxwm.nets.ordering import after

_product = functools.partial(jnp.dot, preferred_element_type=jnp.float32)


@functools.partial(jax.custom_vjp, nondiff_argnums=(2,))
def matmul(x: Float[Array, "N I"], w: Float[Array, "I O"], dtype: Any) -> Float[Array, "N O"]:
    """Multiplies in `dtype` and accumulates in float32, in the backward pass too."""
    return _forward(x, w, dtype)[0]


def _forward(x: Array, w: Array, dtype: Any) -> tuple[Array, tuple[Array, Array]]:
    x, w = x.astype(dtype), w.astype(dtype)
    return _product(x, w), (x, w)


def _backward(dtype: Any, kept: tuple[Array, Array], g: Array) -> tuple[Array, Array]:
    (x, w), g = kept, g.astype(dtype)
    if x.shape[1] <= g.shape[1]:
        return _product(g, w.T), _apart(_product(_apart(x.T), g))
    return _product(g, w.T), _apart(_product(_apart(g.T), x)).T


def _apart(x: Array) -> Array:
    """On a CPU, a transpose folded into a product's left side would cost it XLA's fast kernel."""
    return jax.lax.optimization_barrier(x) if jax.default_backend() == "cpu" else x


matmul.defvjp(_forward, _backward)


@jax.custom_vjp
def log_total(logits: Float[Array, "N C"]) -> Float[Array, "N 1"]:
    """The log of the sum of the exponentials. It keeps none of them."""
    return jax.nn.logsumexp(logits, axis=-1, keepdims=True)


log_total.defvjp(
    lambda logits: (out := log_total(logits), (logits, out)),
    lambda kept, g: (g * jnp.exp(kept[0] - after(g, kept[1])),),
)


@functools.partial(jax.custom_vjp, nondiff_argnums=(2,))
def relu(x: Array, kept: Array | bool, scale: float) -> Array:
    """A ReLU and dropout in one. It keeps only its output, as the next layer does anyway."""
    return jnp.where(kept, jnp.maximum(x, 0) * scale, 0)


relu.defvjp(
    lambda x, kept, scale: 2 * (relu(x, kept, scale),),
    lambda scale, out, g: (jnp.where(out > 0, g * scale, 0), None),
)


class Dense(nn.Module):
    features: int
    dtype: Any = jnp.float32

    @nn.compact
    def __call__(self, x: Float[Array, "N I"]) -> Float[Array, "N O"]:
        shape = (x.shape[-1], self.features)
        kernel = self.param("kernel", nn.initializers.xavier_uniform(), shape)
        bias = self.param("bias", nn.initializers.zeros, (self.features,))
        return matmul(x, kernel, self.dtype) + bias[None]

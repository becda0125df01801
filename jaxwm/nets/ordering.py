"""Tells XLA what to compute first, where its own order on a CPU would hold gigabytes more."""

from typing import Any

import jax
import jax.numpy as jnp
from jaxtyping import Array


def after(earlier: Any, x: Array) -> Array:
    """`x` plus a zero that is made from each array in `earlier`. XLA does not simplify that."""
    zero = 0 * jnp.stack([leaf.ravel()[0] for leaf in jax.tree.leaves(earlier)]).sum()
    return x + zero.astype(x.dtype)


@jax.custom_vjp
def gradient_last(x: Array, others: Any) -> tuple[Array, Any]:
    """Both as they are, but the gradient of `x` waits for those of the `others`.

    So what those need is freed before the backward pass moves on. They are then computed even if
    nothing else wants them.
    """
    return x, others


gradient_last.defvjp(lambda *both: (both, None), lambda _, g: (after(g[1], g[0]), g[1]))

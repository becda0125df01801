"""One forward pass that serves two players."""

import functools
from collections.abc import Callable
from typing import Any

import jax
from jaxtyping import Array


@functools.partial(jax.custom_vjp, nondiff_argnums=(0, 1))
def shared_pass(
    network: Callable[..., Array], loss: Callable[..., Array], params: Any, x: Array, fixed: Any
) -> tuple[Array, Any]:
    """`y = network(params, x, fixed)`, and the gradient of `loss(y, fixed)` for `params`.

    A caller's own gradient passes through `y` to `x`, and to nothing else.
    """
    return _forward(network, loss, params, x, fixed)[0]


def _forward(network: Any, loss: Any, params: Any, x: Array, fixed: Any) -> tuple[Any, Any]:
    y, pull_back = jax.vjp(lambda params, x: network(params, x, fixed), params, x)
    return (y, pull_back(jax.grad(loss)(y, fixed))[0]), pull_back


def _backward(network: Any, loss: Any, pull_back: Any, g: Any) -> tuple[None, Array, None]:
    return None, pull_back(g[0])[1], None


shared_pass.defvjp(_forward, _backward)

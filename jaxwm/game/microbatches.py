"""Gradient accumulation, for devices that cannot hold a whole batch's activations."""

from collections.abc import Callable
from typing import Any

import jax
import numpy as np
import optax

from jaxwm.game.batches import Batch


def by_microbatch(
    size: int, function: Callable[..., tuple[Any, Any]], batch: Batch, *extras: Any
) -> tuple[Any, Any]:
    """Calls on `size` texts at a time, or with 0 on all. A backward pass then calls on each again.

    The function returns arrays with a row for each text, and constants to add up over the calls.
    """
    count = len(batch.ids)
    if not 0 < size < count:
        return function(batch, *extras)
    rows = np.arange(count + -count % size).reshape(-1, size)
    groups, *rest = jax.tree.map(lambda x: x[rows % count], (batch, *extras))
    inputs = groups._replace(valid=groups.valid & (rows < count)[..., None]), *rest

    def call(totals: Any, group: Any) -> tuple[Any, Any]:
        each, summed = jax.checkpoint(function, prevent_cse=False)(*group)
        return optax.tree.add(totals, jax.lax.stop_gradient(summed)), each

    shapes = jax.eval_shape(function, *jax.tree.map(lambda x: x[0], inputs))[1]
    totals, parts = jax.lax.scan(call, optax.tree.zeros_like(shapes), inputs)
    return jax.tree.map(lambda x: x.reshape(-1, *x.shape[2:])[:count], parts), totals

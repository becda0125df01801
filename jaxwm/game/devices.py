"""All that the game knows about devices: pmap, replication and the collectives."""

from collections.abc import Callable
from typing import Any, TypeVar

import jax
import numpy as np
from flax import jax_utils

T = TypeVar("T")
_AXIS = "devices"


class Devices:
    """This host's devices, or the first `count` of them."""

    def __init__(self, count: int | None = None) -> None:
        self._devices = jax.local_devices()[:count]

    def pmap(self, step: Callable[..., Any], donate: bool = False) -> Callable[..., Any]:
        """With `donate`, the step may reuse the memory of its first argument."""
        return jax.pmap(step, _AXIS, devices=self._devices, donate_argnums=(0,) if donate else ())

    def replicate(self, tree: T) -> T:
        return jax_utils.replicate(tree, self._devices)

    def shard(self, batch: T) -> T:
        """Deals a global batch out, padded with rows of zeros to a multiple of the devices."""
        count = len(self._devices)

        def deal(array: np.ndarray) -> np.ndarray:
            padding = [(0, -len(array) % count)] + [(0, 0)] * (array.ndim - 1)
            return np.pad(array, padding).reshape(count, -1, *array.shape[1:])

        return jax.tree.map(deal, batch)


def unreplicate(tree: T) -> T:
    """A copy of one replica, in NumPy and without the device axis."""
    return jax.tree.map(lambda x: np.array(x.addressable_data(0)).reshape(x.shape[1:]), tree)


def gather(tree: T) -> T:
    """Inside a step: every device's rows, so that a loss spans the global batch."""
    return jax.lax.all_gather(tree, _AXIS, tiled=True)


def average(tree: T) -> T:
    """Inside a step: the mean over devices.

    Each device differentiates the same global loss, so `gather` hands its own rows their gradient
    once per device. The mean therefore is the gradient of that loss.
    """
    return jax.lax.pmean(tree, _AXIS)

"""All that the game knows about devices: pmap, replication and the collectives."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

import jax
import numpy as np
from flax import jax_utils

T = TypeVar("T")
_AXIS = "devices"


@dataclass(frozen=True)
class Devices:
    """Every host's devices, or the first `count` of this one's."""

    count: int | None = None

    def pmap(self, step: Callable[..., Any], donate: bool = False) -> Callable[..., Any]:
        """With `donate`, the step may reuse the memory of its first argument."""
        devices = self._local() if self.count else None
        return jax.pmap(step, _AXIS, devices=devices, donate_argnums=(0,) if donate else ())

    def replicate(self, tree: T) -> T:
        return jax_utils.replicate(tree, self._local(), _AXIS)  # Any other name compiles twice.

    def own_rows(self, size: int) -> slice:
        """This host's rows of a global batch, once that is padded to a multiple of the devices."""
        local = len(self._local())
        rows = local * -(-size // (local * jax.process_count()))
        return slice(rows * jax.process_index(), rows * (jax.process_index() + 1))

    def shard(self, batch: T) -> T:
        """Deals this host's rows of a global batch out to its devices, padded with zeros."""

        def deal(array: np.ndarray) -> np.ndarray:
            own = self.own_rows(len(array))
            padding = [(0, max(own.stop - len(array), 0))] + [(0, 0)] * (array.ndim - 1)
            return np.pad(array, padding)[own].reshape(len(self._local()), -1, *array.shape[1:])

        return jax.tree.map(deal, batch)

    def _local(self) -> list[Any]:
        return jax.local_devices()[: self.count]


def sparing_memory(pmapped: Any) -> Callable[..., Any]:
    """Orders a step of one shape for least memory. On a CPU, XLA would overlap all the players."""
    programs: list[Callable[..., Any]] = []

    def call(*inputs: Any) -> Any:
        if not programs:
            order = {"xla_cpu_scheduler_type": "CPU_SCHEDULER_TYPE_MEMORY_OPTIMIZED"}
            programs.append(pmapped.lower(*inputs).compile(order))
        return programs[0](*inputs)

    return call if jax.default_backend() == "cpu" else pmapped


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

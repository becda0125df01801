"""Training noise as a hash of each token's seed.

A paper-size step draws 10^9 numbers. A hash fuses into the arithmetic that uses it, and the
backward pass can compute it again; `jax.random` would do neither on a CPU.
"""

import zlib

import flax.linen as nn
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Bool, Float, UInt32


def hashed(seeds: UInt32[Array, "*S"], count: int, purpose: str = "") -> UInt32[Array, "*S K"]:
    """`count` numbers for each seed, by the finaliser of MurmurHash3."""
    columns = np.random.PCG64(zlib.crc32(purpose.encode())).random_raw(count).astype(np.uint32)
    bits = seeds[..., None] ^ np.expand_dims(columns, tuple(range(seeds.ndim)))
    for shift, factor in ((16, 0x85EBCA6B), (13, 0xC2B2AE35)):
        bits = (bits ^ (bits >> shift)) * np.uint32(factor)
    return bits ^ (bits >> 16)


def gumbel(seeds: UInt32[Array, " N"], count: int) -> Float[Array, "N K"]:
    uniform = ((hashed(seeds, count, "gumbel") >> 9).astype(jnp.int32) + 0.5) * 2.0**-23
    return -jnp.log(-jnp.log(uniform))


class Dropout(nn.Module):
    """Each instance has its own masks. `seeds` has one for each vector along the last axis."""

    rate: float

    def __call__(self, x: Float[Array, "*S K"], seeds: UInt32[Array, "*S"]) -> Float[Array, "*S K"]:
        return jnp.where(self.kept(seeds, x.shape[-1]), x * self.scale, 0.0)

    def kept(self, seeds: UInt32[Array, "*S"], count: int) -> Bool[Array, "*S K"]:
        return hashed(seeds, count, "/".join(self.path)) >= np.uint32(self.rate * 2**32)

    @property
    def scale(self) -> float:
        return 1 / (1 - self.rate)

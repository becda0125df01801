"""Not in the paper: a linear code beside the networks, so that a small game starts with one.

Each token has a number for each bit, in the last columns of the embedding table. The decoder adds
their sums over the text to its logits. The encoder tilts its choices just enough to take those
logits, from where the unmarked text has them, past a margin. Training reshapes all of it.
"""

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float

from jaxwm.nets.choices import Distribution

_LOGITS = 3.0  # Per standard deviation of an unmarked text's sum, as the carrier starts.
_MARGIN = 4.0  # In logits.
_MAX_TILT = 2.2
_RATES = tuple(0.3 * 0.8**n for n in range(6))
_SWAP = 1.9  # How far a swap moves a value, as the carrier starts.


def carried(values: Float[Array, "T M"], valid: Bool[Array, " T"]) -> Float[Array, " M"]:
    """The logits of tokens whose values have unit variance."""
    return _LOGITS * (values * valid[:, None]).sum(0) / jnp.sqrt(jnp.maximum(valid.sum(), 1))


def tilt(
    written: Distribution,
    values: Float[Array, "T C M"],
    valid: Bool[Array, " T"],
    reading: Float[Array, " M"],
    wanted: Float[Array, " M"],
) -> Distribution:
    """Nears the distribution closest to `written` whose expected logits reach the margin.

    That is an exponential tilt with a multiplier for each bit, found here by dual ascent. `reading`
    is the unmarked text's logits, and `wanted` the message as -1 and 1. No gradient passes through
    the ascent, which would make it ten times as noisy.
    """
    gains = (values - values[:, :1]) * (wanted[None, None] * valid[:, None, None])
    # Measured in the size of a swap, the margin holds while training rescales the carrier.
    unit = jnp.sqrt(jnp.square(gains).sum() / jnp.maximum((gains != 0).sum(), 1)) / _SWAP + 1e-6
    # Tokens go last, which is the axis that a CPU vectorises.
    gains, start, ahead = jax.lax.stop_gradient(
        (gains.T / unit, written.log_probs.T, wanted * reading / unit)
    )

    def shift(shares: Array) -> Array:
        return _MAX_TILT * (shares[:, None, None] * gains).sum(0)

    def ascend(shares: Array, rate: Array) -> tuple[Array, None]:
        probs = jax.nn.softmax(start + shift(shares), axis=0)
        short = _MARGIN - ahead - carried((gains * probs[None]).sum(1).T, valid)
        return jnp.clip(shares + rate * jnp.tanh(short / _LOGITS), 0, 1), None

    shares, _ = jax.lax.scan(ascend, jnp.zeros_like(ahead), jnp.array(_RATES))
    return written._replace(log_probs=jax.nn.log_softmax(written.log_probs + shift(shares).T))

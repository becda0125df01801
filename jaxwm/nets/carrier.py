"""Not in the paper: a linear code beside the networks, so that a small game starts with one.

Each token has a number for each bit, in the last columns of the embedding table. The decoder adds
their sums over the text to its logits. The encoder tilts its choices just enough to take those
logits, from where the unmarked text has them, past a margin. Training reshapes all of it.
"""

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float

from jaxwm.nets.choices import Distribution
from jaxwm.nets.layout import Layout

_LOGITS = 3.0  # Per standard deviation of an unmarked text's sum, as the carrier starts.
_MARGIN = 4.0  # In logits.
_MAX_TILT = 2.2
_RATES = tuple(0.3 * 0.8**n for n in range(6))
_ROUNDING = 1e-6  # What a fused multiply-add may leave of a value less itself.
_SWAP = 1.9  # How far a swap moves a value, as the carrier starts.


def carried(means: Float[Array, "B M"], texts: Layout) -> Float[Array, "B M"]:
    """The logits, from each text's mean of values that have unit variance."""
    return _LOGITS * means * jnp.sqrt(texts.lengths())


def tilt(
    written: Distribution,
    values: Float[Array, "N C M"],
    texts: Layout,
    reading: Float[Array, "B M"],
    wanted: Float[Array, "B M"],
) -> Distribution:
    """Nears the distribution closest to `written` whose expected logits reach the margin.

    That is an exponential tilt with a multiplier for each bit, found here by dual ascent. `reading`
    is the unmarked text's logits, and `wanted` the message as -1 and 1. No gradient passes through
    the ascent, which would make it ten times as noisy.
    """
    values, start, reading = jax.lax.stop_gradient((values, written.logits, reading))
    # B, M, C, T: tokens go last, which is the axis that a CPU vectorises.
    gains = texts.spread(values - values[:, :1]).transpose(0, 3, 2, 1)
    gains *= wanted[..., None, None] * texts.valid[:, None, None]
    start = texts.spread(start).swapaxes(1, 2)
    # Measured in the size of a swap, the margin holds while training rescales the carrier.
    swaps = jnp.maximum((abs(gains) > _ROUNDING).sum((1, 2, 3)), 1)
    unit = (jnp.sqrt(jnp.square(gains).sum((1, 2, 3)) / swaps) / _SWAP + 1e-6)[:, None]
    gains, ahead = gains / unit[..., None, None], wanted * reading / unit

    def shift(shares: Array) -> Array:
        return _MAX_TILT * (shares[..., None, None] * gains).sum(1)

    def ascend(shares: Array, rate: Array) -> tuple[Array, None]:
        probs = jax.nn.softmax(start + shift(shares), axis=1)
        means = (gains * probs[:, None]).sum((2, 3)) / texts.lengths()
        short = _MARGIN - ahead - carried(means, texts)
        return jnp.clip(shares + rate * jnp.tanh(short / _LOGITS), 0, 1), None

    shares, _ = jax.lax.scan(ascend, jnp.zeros_like(ahead), jnp.array(_RATES))
    tilted = written.logits + texts.pack(shift(shares).swapaxes(1, 2))
    return Distribution.over(written.options, tilted)

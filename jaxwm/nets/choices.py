"""Choosing a token for each position, so that gradients pass through the choice."""

from typing import Any, NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int

from jaxwm.nets.layers import matmul

# Adam moves each weight by about the same amount a step. A bias that stands alone in its logit
# needs this gain to keep up with the logits that are sums over a whole width.
BIAS_GAIN = 8.0


class Options(NamedTuple):
    """What each position may become.

    Attributes:
      candidates: A shortlist that starts with the present token, or None for the vocabulary.
      allowed: Which of those may be chosen, or None for all.
    """

    candidates: Int[Array, "T C"] | None
    allowed: Bool[Array, "T C"] | None


class Distribution(NamedTuple):
    """Log-probabilities over each position's options."""

    log_probs: Float[Array, "T C"]
    options: Options

    def of(self, ids: Int[Array, "T K"]) -> tuple[Float[Array, "T K"], Bool[Array, "T K"]]:
        """The log-probabilities of `ids`, and which of them are options at all (others get 0)."""
        candidates, allowed = self.options
        if candidates is not None and allowed is not None:
            match = (ids[:, :, None] == candidates[:, None]) & allowed[:, None]
            return jnp.where(match, self.log_probs[:, None], 0.0).sum(-1), match.any(-1)
        found = jnp.ones(ids.shape, bool)
        if allowed is not None:
            found = jnp.take_along_axis(allowed, ids, axis=1)
        return jnp.take_along_axis(self.log_probs, ids, axis=1) * found, found


class Choice(NamedTuple):
    """Hard tokens, with the soft weights that stand in for them in the backward pass."""

    ids: Int[Array, " T"]
    soft: Float[Array, "T C"]
    candidates: Int[Array, "T C"] | None


def choose(distribution: Distribution, rng: Array | None, temperature: float = 1.0) -> Choice:
    """A straight-through Gumbel-softmax sample, or with no `rng` the likeliest tokens."""
    scores, candidates = distribution.log_probs, distribution.options.candidates
    if rng is not None:
        scores = scores + jax.random.gumbel(rng, scores.shape)
    ids = scores.argmax(-1)
    if candidates is not None:
        ids = jnp.take_along_axis(candidates, ids[:, None], axis=1)[:, 0]
    return Choice(ids, jax.nn.softmax(scores / temperature), candidates)


def gradient_path(choice: Choice, table: Float[Array, "V D"]) -> Float[Array, "T D"]:
    """Zeros that pass gradients to the choice. With `table[choice.ids]`, one-hot x table."""
    table = jax.lax.stop_gradient(table)
    return _zeros(choice.soft, table if choice.candidates is None else table[choice.candidates])


@jax.custom_vjp
def _zeros(soft: Array, rows: Array) -> Array:
    # Made from `soft`: under `vmap` a constant would be shared, and get every text's gradient.
    return jnp.broadcast_to(0 * soft[:, :1], (len(soft), rows.shape[-1]))


def _zeros_backward(rows: Array, g: Array) -> tuple[Array, None]:
    return (g @ rows.T if rows.ndim == 2 else (rows * g[:, None]).sum(-1)), None


_zeros.defvjp(lambda soft, rows: (_zeros(soft, rows), rows), _zeros_backward)


class TiedOutput(nn.Module):
    """Scores options against the embedding table that the input came from."""

    dtype: Any
    copy_bias: float

    @nn.compact
    def __call__(
        self,
        states: Float[Array, "T D"],
        table: Float[Array, "V D"],
        ids: Int[Array, " T"],
        options: Options,
    ) -> Distribution:
        if options.candidates is None:
            bias = self.param("bias", nn.initializers.zeros, (len(table),))
            logits = matmul(states, table.T, self.dtype) + bias[None]
        else:
            count = options.candidates.shape[1]
            swaps = self.param("swap_bias", nn.initializers.zeros, (len(table), count))
            logits = (table[options.candidates] * states[:, None]).sum(-1) + BIAS_GAIN * swaps[ids]
            logits = logits + self.copy_bias * (jnp.arange(count) == 0)[None]
        if options.allowed is not None:
            logits = jnp.where(options.allowed, logits, -1e9)
        return Distribution(jax.nn.log_softmax(logits), options)


def embedding_init(rng: Array, shape: tuple[int, ...]) -> Array:
    return jax.random.uniform(rng, shape, minval=-0.1, maxval=0.1)

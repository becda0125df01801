"""The post-norm transformer stack that every player is built from."""

from dataclasses import dataclass
from typing import Any

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Bool, Float

from jaxwm.nets.layers import Dense


@dataclass(frozen=True)
class Shape:
    """The size of a network.

    Attributes:
      layers: Depth of a stack that reads a text.
      writer_layers: Depth of the stack that writes one.
      neighbours: 0 is the paper's network. Otherwise each token is first mixed with this many on
        each side, and the writer continues from the reader's state at the same position. Both
        spare a small network the thousands of steps in which it would learn to attend nearby.
      dtype: The precision of matrix products.
    """

    width: int
    layers: int
    writer_layers: int
    heads: int
    hidden: int
    dropout: float
    neighbours: int
    dtype: Any = jnp.float32


class Attention(nn.Module):
    shape: Shape
    train: bool

    @nn.compact
    def __call__(
        self, x: Float[Array, "T D"], memory: Float[Array, "T D"], mask: Bool[Array, "#T T"]
    ) -> Float[Array, "T D"]:
        shape = self.shape

        def heads(name: str, states: Array) -> Array:
            projected = Dense(shape.width, shape.dtype, name=name)(states)
            return projected.reshape(len(states), shape.heads, -1).swapaxes(0, 1)

        query = heads("query", x) * (shape.width // shape.heads) ** -0.5
        scores = query @ heads("key", memory).swapaxes(1, 2)
        weights = jax.nn.softmax(scores + jnp.where(mask, 0.0, -1e9)[None])
        weights = nn.Dropout(shape.dropout, deterministic=not self.train)(weights)
        mixed = (weights @ heads("value", memory)).swapaxes(0, 1).reshape(x.shape)
        return Dense(shape.width, shape.dtype, name="out")(mixed)


class Block(nn.Module):
    """Self-attention and a feed-forward layer. With `memory`, a causal block that also reads it."""

    shape: Shape
    train: bool

    @nn.compact
    def __call__(
        self, x: Float[Array, "T D"], valid: Bool[Array, " T"], memory: Float[Array, "T D"] | None
    ) -> Float[Array, "T D"]:
        shape = self.shape
        drop = nn.Dropout(shape.dropout, deterministic=not self.train)
        mask = valid[None] if memory is None else valid[None] & np.tri(len(x), dtype=bool)
        x = nn.LayerNorm()(x + drop(Attention(shape, self.train)(x, x, mask)))
        if memory is not None:
            x = nn.LayerNorm()(x + drop(Attention(shape, self.train)(x, memory, valid[None])))
        hidden = drop(nn.relu(Dense(shape.hidden, shape.dtype)(x)))
        return nn.LayerNorm()(x + drop(Dense(shape.width, shape.dtype)(hidden)))


class Reader(nn.Module):
    """A transformer encoder over embedded tokens."""

    shape: Shape
    train: bool

    @nn.compact
    def __call__(self, x: Float[Array, "T D"], valid: Bool[Array, " T"]) -> Float[Array, "T D"]:
        shape = self.shape
        x = x * shape.width**0.5
        if shape.neighbours:
            window = _window(x * valid[:, None], shape.neighbours)
            x = x + Dense(shape.width, shape.dtype)(
                nn.relu(Dense(shape.hidden, shape.dtype)(window))
            )
        x = nn.Dropout(shape.dropout, deterministic=not self.train)(x + _positions(*x.shape))
        for _ in range(shape.layers):
            x = Block(shape, self.train)(x, valid, None)
        return x


class Writer(nn.Module):
    """A transformer decoder that runs in one parallel pass over the text that it is given."""

    shape: Shape
    train: bool

    @nn.compact
    def __call__(
        self,
        embedded: Float[Array, "T D"],
        states: Float[Array, "T D"],
        summary: Float[Array, " D"],
        valid: Bool[Array, " T"],
    ) -> Float[Array, "T D"]:
        shape = self.shape
        if shape.neighbours:
            x, memory = states, None
        else:
            x, memory = jnp.pad(embedded[:-1], ((1, 0), (0, 0))) + _positions(*states.shape), states
        x = nn.Dropout(shape.dropout, deterministic=not self.train)(x + summary[None])
        for _ in range(shape.writer_layers):
            x = Block(shape, self.train)(x, valid, memory)
        return x


def mean_state(states: Float[Array, "T D"], valid: Bool[Array, " T"]) -> Float[Array, " D"]:
    return (states * valid[:, None]).sum(0) / jnp.maximum(valid.sum(), 1)


def pool(states: Float[Array, "T D"], valid: Bool[Array, " T"]) -> Float[Array, " 2*D"]:
    """The mean state and the last one."""
    last = jnp.arange(len(valid)) == valid.sum() - 1
    return jnp.concatenate([mean_state(states, valid), mean_state(states, last)])


def _window(x: Float[Array, "T D"], reach: int) -> Float[Array, "T W"]:
    padded = jnp.pad(x, ((reach, reach), (0, 0)))
    return jnp.concatenate([padded[i : i + len(x)] for i in range(2 * reach + 1)], axis=-1)


def _positions(length: int, width: int) -> np.ndarray:
    angles = np.arange(length)[:, None] * 1e4 ** (-np.arange(0, width, 2) / width)
    return np.stack([np.sin(angles), np.cos(angles)], -1).reshape(length, width).astype(np.float32)

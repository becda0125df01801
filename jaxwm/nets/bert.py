"""BERT and RoBERTa as one Flax module, and the names of its weights in the hub's files."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
from flax import traverse_util
from jaxtyping import Array, Bool, Float, Int


@dataclass(frozen=True)
class BertShape:
    vocab_size: int
    width: int
    layers: int
    heads: int
    hidden: int
    positions: int
    segments: int
    epsilon: float
    first_position: int = 0  # RoBERTa counts from its padding id plus one.


class Linear(nn.Module):
    """A dense layer that multiplies in its kernel's precision and accumulates in float32."""

    features: int

    @nn.compact
    def __call__(self, x: Float[Array, "*B I"]) -> Float[Array, "*B O"]:
        kernel = self.param("kernel", nn.initializers.lecun_normal(), (x.shape[-1], self.features))
        bias = self.param("bias", nn.initializers.zeros, (self.features,))
        flat = x.reshape(-1, x.shape[-1]).astype(kernel.dtype)
        product = jnp.dot(flat, kernel, preferred_element_type=jnp.float32) + bias[None]
        return product.reshape(*x.shape[:-1], self.features)


class BertLayer(nn.Module):
    """One block. Given `at`, it computes those positions alone, which suits the last block."""

    shape: BertShape

    @nn.compact
    def __call__(
        self, x: Float[Array, "B T D"], valid: Bool[Array, "B T"], at: Int[Array, "B P"] | None
    ) -> Float[Array, "B P D"]:
        shape = self.shape

        def heads(name: str, states: Array) -> Array:
            projected = Linear(shape.width, name=name)(states)
            return projected.reshape(*states.shape[:2], shape.heads, -1).transpose(0, 2, 1, 3)

        key, value = heads("key", x), heads("value", x)
        if at is not None:
            x = jnp.take_along_axis(x, at[..., None], axis=1)
        scores = heads("query", x) @ key.swapaxes(2, 3) * key.shape[-1] ** -0.5
        weights = jax.nn.softmax(jnp.where(valid[:, None, None], scores, -1e9))
        mixed = (weights @ value).transpose(0, 2, 1, 3).reshape(x.shape)
        x = nn.LayerNorm(shape.epsilon, name="mix_norm")(x + Linear(shape.width, name="mix")(mixed))
        up = Linear(shape.hidden, name="up")(x)
        hidden = 0.5 * up * (1 + jax.lax.erf(up * 2**-0.5))
        down = Linear(shape.width, name="down")(hidden)
        return nn.LayerNorm(shape.epsilon, name="down_norm")(x + down)


class Bert(nn.Module):
    """A masked language model that gives logits at chosen positions only."""

    shape: BertShape

    @nn.compact
    def __call__(
        self,
        ids: Int[Array, "B T"],
        valid: Bool[Array, "B T"],
        at: Int[Array, "B P"],
        segments: Int[Array, "B T"] | None = None,
    ) -> Float[Array, "B P V"]:
        shape = self.shape
        places = shape.first_position + jnp.arange(ids.shape[1])[None]
        segments = jnp.zeros_like(ids) if segments is None else segments
        x = (
            nn.Embed(shape.vocab_size, shape.width, name="words")(ids)
            + nn.Embed(shape.positions, shape.width, name="positions")(places)
            + nn.Embed(shape.segments, shape.width, name="segments")(segments)
        )
        x = nn.LayerNorm(shape.epsilon, name="embedding_norm")(x)
        for n in range(shape.layers):
            x = BertLayer(shape, name=f"layer_{n}")(x, valid, at if n == shape.layers - 1 else None)
        x = nn.gelu(Linear(shape.width, name="head")(x), approximate=False)
        x = nn.LayerNorm(shape.epsilon, name="head_norm")(x)
        return Linear(shape.vocab_size, name="logits")(x)


_MODULES = {
    r"embeddings\.word_embeddings": "words",
    r"embeddings\.position_embeddings": "positions",
    r"embeddings\.token_type_embeddings": "segments",
    r"embeddings\.LayerNorm": "embedding_norm",
    r"encoder\.layer\.(\d+)\.attention\.self\.(query|key|value)": r"layer_\1/\2",
    r"encoder\.layer\.(\d+)\.attention\.output\.dense": r"layer_\1/mix",
    r"encoder\.layer\.(\d+)\.attention\.output\.LayerNorm": r"layer_\1/mix_norm",
    r"encoder\.layer\.(\d+)\.intermediate\.dense": r"layer_\1/up",
    r"encoder\.layer\.(\d+)\.output\.dense": r"layer_\1/down",
    r"encoder\.layer\.(\d+)\.output\.LayerNorm": r"layer_\1/down_norm",
    r"cls\.predictions\.transform\.dense|lm_head\.dense": "head",
    r"cls\.predictions\.transform\.LayerNorm|lm_head\.layer_norm": "head_norm",
    r"cls\.predictions|lm_head": "logits",
}


def convert_weights(tensors: Mapping[str, np.ndarray], dtype: Any) -> dict[str, Any]:
    """Turns a hub checkpoint into `Bert`'s parameters, with dense kernels in `dtype`."""
    flat = {}
    for name, tensor in tensors.items():
        source, _, kind = re.sub(r"^(ro)?berta?\.", "", name).rpartition(".")
        for pattern, template in _MODULES.items():
            if not (match := re.fullmatch(pattern, source)):
                continue
            module = match.expand(template)
            if kind in ("bias", "beta"):  # Old files say gamma and beta.
                flat[f"{module}/bias"] = tensor
            elif module.endswith("norm"):
                flat[f"{module}/scale"] = tensor
            elif source.startswith("embeddings"):
                flat[f"{module}/embedding"] = tensor
            else:
                flat[f"{module}/kernel"] = tensor.T.astype(dtype)
    flat["logits/kernel"] = flat["words/embedding"].T.astype(dtype)
    return traverse_util.unflatten_dict({k: jnp.asarray(v) for k, v in flat.items()}, sep="/")

"""The players' modules and token tables, built from a config."""

import copy
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Int
from ml_collections import ConfigDict

from jaxwm.game.batches import Batch
from jaxwm.game.config import flatten
from jaxwm.game.shortlist import Shortlist
from jaxwm.game.side_info import UNKNOWN, side_info
from jaxwm.nets.attacker import Attacker
from jaxwm.nets.choices import Distribution, Options
from jaxwm.nets.discriminator import Discriminator
from jaxwm.nets.hardware import fast_dtype
from jaxwm.nets.mine import Mine
from jaxwm.nets.transformer import Shape
from jaxwm.nets.watermarker import Watermarker
from jaxwm.text.vocabulary import Vocabulary

Params = dict[str, Any]
_NOT_COMPILED = ("seed", "log_every", "save_every", "data.path")
_NARROW = 256  # Below this width, converting to bfloat16 costs more than it saves.


class Networks:
    """Holds no parameters. With `train`, dropout is on and matrix products may be in bfloat16.

    Two are equal if they compute the same, so runs that differ in the seed share compiled programs.
    """

    def __init__(
        self, config: ConfigDict, vocabulary: Vocabulary, shortlist: Shortlist | None, train: bool
    ) -> None:
        self.config, self.train = copy.deepcopy(config), train
        self._identity = _identity(config, vocabulary, shortlist, train)
        self.vocabulary, self.shortlist = vocabulary, shortlist
        shape, size = self._shape(config.net), len(vocabulary)
        self.watermarker = Watermarker(
            shape,
            size,
            config.bits,
            side_info=config.side_info != "none",
            carrier=config.carrier,
            copy_bias=config.shortlist.copy_bias,
            train=train,
        )
        self.attacker = Attacker(self._shape(config.attacker.net), size, 0.0, train)
        self.denoiser = Attacker(
            self._shape(config.denoiser.net), size, config.denoiser.word_dropout, train
        )
        self.discriminator = Discriminator(shape, config.discriminator.conditional, train)
        self.mine = Mine(shape, config.mine.simple, train)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Networks) and self._identity == other._identity

    def __hash__(self) -> int:
        return hash(self._identity)

    def _shape(self, net: ConfigDict) -> Shape:
        precision = self.config.precision if self.train else "float32"
        if precision == "auto":
            precision = fast_dtype() if net.width >= _NARROW else "float32"
        return Shape(**net, dtype=jnp.dtype(precision))

    def options(
        self, ids: Int[Array, " T"], must_copy: Bool[Array, " T"], reverse: bool = False
    ) -> Options:
        """What the encoder may write for each token, or with `reverse` what an attacker may."""
        if self.shortlist is not None:
            table = self.shortlist.reverse if reverse else self.shortlist.forward
            candidates = jnp.asarray(table)[ids]
            swaps = (candidates != ids[:, None]) & ~must_copy[:, None]
            return Options(candidates, swaps.at[:, 0].set(True))
        if not self.config.must_copy:
            return Options(None, None)
        own = jnp.arange(len(self.vocabulary))[None] == ids[:, None]
        return Options(None, own | (self.vocabulary.swappable[None] & ~must_copy[:, None]))

    def encode(
        self, params: Params, text: Batch, message: Array, rng: Array
    ) -> tuple[Distribution, Array]:
        options = self.options(text.ids, text.must_copy)
        known = side_info(self.config.side_info, text.ids, text.ids, text.valid, text.ids)
        reference = self.reference(known, params["table"][text.ids], params["table"])
        inputs = (text.ids, text.valid, text.must_copy, options, message, reference)
        return run(self.watermarker, params, rng, *inputs, method="encode")

    def reference(self, known: Array | None, received: Array, table: Array) -> Array | None:
        """Embeds K, with the embedded received text in its gaps."""
        if known is None:
            return None
        if self.config.carrier and self.config.side_info == "half":
            received = received.at[:, -self.config.bits :].set(0)  # The other half is read blind.
        return jnp.where((known == UNKNOWN)[:, None], received, table[known])

    def per_text(self, function: Callable[..., Any], *batched: Any) -> Any:
        """Maps over a batch. With a microbatch, only that many texts' activations are ever held.

        They are then computed twice, which pays only for a network that scores the vocabulary.
        """
        size = self.config.microbatch
        if not 0 < size < len(jax.tree.leaves(batched)[0]):
            return jax.vmap(function)(*batched)
        recomputed = jax.checkpoint(lambda inputs: function(*inputs), prevent_cse=False)
        return jax.lax.map(recomputed, batched, batch_size=size)


def _identity(
    config: ConfigDict, vocabulary: Vocabulary, shortlist: Shortlist | None, train: bool
) -> tuple[Any, ...]:
    settings = tuple(item for item in flatten(config) if item[0] not in _NOT_COMPILED)
    return settings, tuple(vocabulary.pieces), *(t.tobytes() for t in shortlist or ()), train


def run(module: Any, params: Params, rng: Array, *inputs: Any, method: str = "__call__") -> Any:
    return module.apply({"params": params}, *inputs, method=method, rngs={"dropout": rng})


def text_rngs(rng: Array, rows: Int[Array, " B"]) -> Array:
    """One generator per text, the same however the batch is dealt out."""
    return jax.vmap(jax.random.fold_in, (None, 0))(rng, rows)

"""Trains a fresh network to undo a corruption: random noise for the DAE, or a frozen marker."""

import functools
import itertools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array
from tqdm import tqdm

from jaxwm.game.batches import Batch, Batches
from jaxwm.game.devices import Devices, unreplicate
from jaxwm.game.monitor import bar_interval
from jaxwm.game.networks import Networks, Params, text_rngs
from jaxwm.game.objectives import attacker_objective
from jaxwm.game.players import (
    Logs,
    PlayerState,
    adam,
    init_params,
    init_rng,
    update,
)
from jaxwm.game.starts import with_teacher_embeddings
from jaxwm.nets.choices import choose

# (the networks, its parameters, one text, a generator) -> the ids that the denoiser sees.
Corruption = Callable[[Networks, Any, Batch, Array], Array]

_RATE_CUTS = (1.0, 0.3, 0.1)  # A plateau moves to the next; the last plateau ends the training.


def noise(networks: Networks, _: None, text: Batch, rng: Array) -> Array:
    """Replaces `denoiser.noise` of the tokens by one of their other options, drawn uniformly."""
    where_rng, what_rng = jax.random.split(rng)
    candidates, allowed = networks.options(text.ids, text.must_copy)
    if candidates is not None and allowed is not None:
        places = jax.random.categorical(
            what_rng, jnp.where(allowed, 0, -jnp.inf).at[:, 0].set(-1e9)
        )
        swaps = jnp.take_along_axis(candidates, places[:, None], axis=1)[:, 0]
    else:
        pool = np.flatnonzero(networks.vocabulary.swappable | (allowed is None))
        swaps = jax.random.choice(what_rng, pool, text.ids.shape)
    free = text.valid & ~text.must_copy & (swaps != text.ids)
    rate = networks.config.denoiser.noise * text.valid.sum() / jnp.maximum(free.sum(), 1)
    return jnp.where(free & jax.random.bernoulli(where_rng, rate, free.shape), swaps, text.ids)


def marking(networks: Networks, params: Params, text: Batch, rng: Array) -> Array:
    """Marks the text with a random message."""
    message_rng, sample_rng = jax.random.split(rng)
    message = jax.random.bernoulli(message_rng, shape=(networks.config.bits,))
    return choose(networks.encode(params, text, message, rng)[0], sample_rng).ids


class Trained(NamedTuple):
    """The best parameters, and their figures on the validation split."""

    params: Params
    report: dict[str, Any]


@dataclass
class Plateau:
    """Cuts the learning rate whenever the loss has stopped falling, and then calls a halt."""

    patience: int
    tolerance: float
    best: float = float("inf")
    waited: int = 0
    cuts: int = 0

    def observe(self, loss: float) -> None:
        self.waited = 0 if loss < self.best * (1 - self.tolerance) else self.waited + 1
        self.best = min(self.best, loss)
        if self.waited >= self.patience:
            self.waited, self.cuts = 0, self.cuts + 1

    @property
    def reached(self) -> bool:
        return self.cuts >= len(_RATE_CUTS)


class DenoiserTrainer:
    """`networks` are in training mode; `frozen` are the same with dropout off."""

    def __init__(self, networks: Networks, frozen: Networks, corrupt: Corruption, source: Any):
        self._networks, self._config, self._devices = networks, networks.config, Devices()
        self._seed = self._config.seed + 2
        self._source = self._devices.replicate(_Source(np.int32(self._seed), source))
        self._pmapped_step, self._pmapped_check = _programs(networks, frozen, corrupt)

    def train(self, train: Batches, valid: Batches, max_steps: int | None, name: str) -> Trained:
        """Trains until the validation loss stops falling, or for `max_steps`."""
        settings, devices = self._config.denoiser, self._devices
        state = devices.replicate(self._initial_state())
        plateau, best = Plateau(settings.patience, settings.tolerance), None
        with tqdm(desc=name, total=max_steps, mininterval=bar_interval()) as bar:
            for step in itertools.count(1):
                rate = settings.rate * min(step / settings.warmup, 1) * _RATE_CUTS[plateau.cuts]
                inputs = devices.shard(train[step]), *devices.replicate((step, np.float32(rate)))
                jax.block_until_ready(state)  # Keeps one step in flight, not thousands.
                state = self._pmapped_step(state, self._source, *inputs)
                bar.update()
                if step % settings.check_every and step != max_steps:
                    continue
                figures = self._validate(state.params, valid)
                bar.set_postfix(figures, refresh=False)
                if best is None or figures["reconstruction"] < plateau.best:
                    best = Trained(unreplicate(state.params), figures)
                plateau.observe(figures["reconstruction"])
                if plateau.reached or step == max_steps:
                    break
        assert best is not None
        return Trained(best.params, best.report | {"steps": step, "converged": plateau.reached})

    def _initial_state(self) -> PlayerState | None:
        params = init_params(self._networks, "denoiser", init_rng(self._seed))
        player = PlayerState(params, adam(self._config, lambda _: 0.0).init(params))
        return with_teacher_embeddings(self._config, player)

    def _validate(self, params: Params, valid: Batches) -> dict[str, float]:
        settings, devices = self._config.denoiser, self._devices
        count = min(valid.steps_per_epoch, -(-settings.check_texts // settings.batch))
        checks = [
            self._pmapped_check(params, self._source, devices.shard(valid[n]), devices.replicate(n))
            for n in range(count)
        ]
        return {k: float(np.mean([unreplicate(c[k]) for c in checks])) for k in checks[0]}


class _Source(NamedTuple):
    """What a corruption depends on. These are inputs, so that runs share the compiled programs."""

    seed: Any
    params: Any


@functools.lru_cache(maxsize=2)
def _programs(networks: Networks, frozen: Networks, corrupt: Corruption) -> tuple[Any, Any]:
    """The pmapped training step, and the check on validation text."""

    def objective(mode: Networks, source: _Source, batch: Batch, number: Array) -> Any:
        corrupt_rng, rng = jax.random.split(jax.random.fold_in(jax.random.key(source.seed), number))
        one = functools.partial(corrupt, frozen, source.params)
        seen = frozen.per_text(one, batch, text_rngs(corrupt_rng, batch.row))
        return lambda params: attacker_objective(params, mode.denoiser, mode, batch, seen, rng)

    def step(state: PlayerState, source: _Source, batch: Batch, number: Array, rate: Array) -> Any:
        optimizer = adam(networks.config, lambda _: rate)
        return update(state, optimizer, objective(networks, source, batch, number))[0]

    def check(params: Params, source: _Source, batch: Batch, number: Array) -> Logs:
        return objective(frozen, source, batch, number)(params)[1]

    return Devices().pmap(step, donate=True), Devices().pmap(check)

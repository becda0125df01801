"""Line 3 of Algorithm 1: mark one text, attack it and decode it."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array

from jaxwm.game import losses
from jaxwm.game.batches import Batch
from jaxwm.game.networks import Networks, Params, run
from jaxwm.game.side_info import side_info
from jaxwm.nets.choices import Choice, Distribution, choose, gradient_path
from jaxwm.nets.watermarker import Decoded


class View(NamedTuple):
    """A text as the discriminator and the MINE nets see it: embedded, with K beside it."""

    embedded: Array
    reference: Array | None


class Round(NamedTuple):
    """What the objectives need of a round. Nothing here is as wide as the vocabulary."""

    message: Array
    encoding: Array  # U
    marked_ids: Array
    original: View  # S
    marked: View  # X
    attacked: View  # Y
    from_marked: Decoded
    from_attacked: Decoded
    sums: dict[str, Array]  # Per-token quantities, each as its sum and its count.


def play(
    networks: Networks, params: Params, attacker: Params | None, text: Batch, rng: Array
) -> Round:
    config, table = networks.config, params["table"]
    rngs = iter(jax.random.split(rng, 7))
    message = jax.random.bernoulli(next(rngs), shape=(config.bits,))
    written, encoding = networks.encode(params, text, message, next(rngs))
    marked = choose(written, next(rngs), config.gumbel_temperature)
    known = side_info(config.side_info, text.ids, marked.ids, text.valid, text.guesses)

    def decode(ids: Array, path: Array) -> Decoded:
        received = table[ids] + path
        inputs = (received, networks.reference(known, received, table), text.valid)
        return run(networks.watermarker, params, next(rngs), *inputs, method="decode")

    def view(ids: Array, path: Any) -> View:
        # Opponents borrow the table. The encoder must beat them by its words, not by moving it.
        fixed = jax.lax.stop_gradient(table)
        return View(fixed[ids] + path, networks.reference(known, fixed[ids] + path, fixed))

    marked_path = gradient_path(marked, table)
    from_marked = decode(marked.ids, marked_path)
    sums = _encoder_sums(networks, text, written, marked)
    attacked_ids, attacked_path, from_attacked = marked.ids, marked_path, from_marked
    if attacker is not None:
        belief, attacked = _attack(networks, attacker, text, marked, next(rngs))
        attacked_ids, attacked_path = attacked.ids, gradient_path(attacked, table)
        if attacked.candidates is not None:  # The shortlist's first entry is the marked token.
            attacked_path += (attacked.ids == marked.ids)[:, None] * marked_path
        from_attacked = decode(attacked_ids, attacked_path)
        exposure = losses.exposure_loss(written, belief, text.ids, marked.ids)
        sums["exposure"] = _summed(exposure, text.valid)
        sums["attack_changed"] = _summed(attacked.ids != marked.ids, text.valid)
        sums["undone"] = _summed(attacked.ids == text.ids, text.valid & (marked.ids != text.ids))
    views = view(text.ids, 0.0), view(marked.ids, marked_path), view(attacked_ids, attacked_path)
    return Round(message, encoding, marked.ids, *views, from_marked, from_attacked, sums)


def _attack(
    networks: Networks, params: Params, text: Batch, marked: Choice, rng: Array
) -> tuple[Distribution, Choice]:
    """The attacker sees the marked text and the public must-copy rule, never K."""
    config = networks.config
    dropout_rng, sample_rng = jax.random.split(rng)
    options = networks.options(marked.ids, text.must_copy, reverse=True)
    belief = run(networks.attacker, params, dropout_rng, marked.ids, text.valid, options, marked)
    sampling = sample_rng if config.attacker.sample else None
    return belief, choose(belief, sampling, config.gumbel_temperature)


def _encoder_sums(
    networks: Networks, text: Batch, written: Distribution, marked: Choice
) -> dict[str, Array]:
    sums = {
        "reconstruction": _summed(losses.reconstruction_loss(written, text.ids), text.valid),
        "changed": _summed(marked.ids != text.ids, text.valid),
    }
    if networks.config.loss.distillation:
        punctuation = jnp.asarray(networks.vocabulary.punctuation)[text.ids]
        loss, mass = losses.distillation_loss(
            written, text.ids, punctuation, text.teacher_ids, text.teacher_probs
        )
        free, taught = text.valid & ~text.must_copy, text.teacher_probs[:, 0] > 0
        sums["distillation"] = _summed(loss, free & (taught | punctuation))
        sums["teacher_mass"] = _summed(mass, free & taught)
    return sums


def _summed(values: Array, mask: Array) -> Array:
    return jnp.stack([jnp.where(mask, values, 0.0).sum(), mask.sum()])

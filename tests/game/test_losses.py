"""The losses against theory."""

import jax
import jax.numpy as jnp
import numpy as np
import optax
import pytest

from jaxwm.game import losses
from jaxwm.nets.choices import Distribution, Options, choose, gradient_paths
from jaxwm.nets.mine import Mine
from jaxwm.nets.transformer import Shape

MINE = Mine(Shape(32, 0, 0, 1, 32, 0.0, 0), simple=True)


@jax.jit
def estimated_information(correlation):
    def terms(params, rng):
        u, noise = jax.random.normal(rng, (2, 64, 1))
        y = correlation * u + jnp.sqrt(1 - correlation**2) * noise
        return losses.mine_terms(MINE.apply(params, u, y, method="score"), jnp.ones(64, bool))

    def step(state, rng):
        params, opt_state = state
        grads = jax.grad(lambda p: losses.mine_loss(*(t := terms(p, rng)), t[1]))(params)
        updates, opt_state = optimizer.update(grads, opt_state)
        return (optax.apply_updates(params, updates), opt_state), None

    optimizer, rngs = optax.adam(5e-3), jax.random.split(jax.random.key(0), 400)
    params = MINE.init(rngs[0], jnp.zeros((1, 1)), jnp.zeros((1, 1)), method="score")
    (params, _), _ = jax.lax.scan(step, (params, optimizer.init(params)), rngs[:300])
    joint, log_mean = jax.lax.map(lambda rng: terms(params, rng), rngs[300:])
    return (joint - log_mean).mean()


@pytest.mark.parametrize("correlation", [0.0, 0.6, 0.9])
def test_mine_approaches_the_information_of_correlated_gaussians(correlation):
    known = -0.5 * np.log(1 - correlation**2)
    assert estimated_information(correlation) == pytest.approx(known, abs=0.06)


def test_masking_a_text_equals_deleting_it():
    scores = np.random.default_rng(0).normal(size=(5, 5))
    masked = losses.mine_terms(scores, np.arange(5) < 4)
    np.testing.assert_allclose(masked, losses.mine_terms(scores[:4, :4], np.ones(4, bool)), 1e-6)


def test_message_losses_of_a_blind_decoder_are_the_entropy():
    message = np.array([[True, False, True, True]])
    assert losses.bit_loss(jnp.zeros((1, 4)), message)[0] == pytest.approx(np.log(2))
    assert losses.label_loss(jnp.zeros((1, 16)), message)[0] == pytest.approx(np.log(16))
    assert losses.label_loss(50.0 * (jnp.arange(16) == 13)[None], message)[0] < 1e-6


def test_the_hinge_is_alive_exactly_while_the_divergence_exceeds_d1():
    slope = jax.grad(losses.distortion_hinge)
    blind, sharp = (losses.discriminator_loss(logit, -logit) for logit in (0.0, 1.0))
    assert losses.distortion_hinge(blind, 0.0) == pytest.approx(0, abs=1e-6)
    assert slope(sharp, 0.0) == -1
    assert slope(sharp, 1.0) == 0


def test_distillation_renormalises_and_otherwise_copies():
    probs = np.array([0.5, 0.3, 0.2])
    options = Options(jnp.tile(jnp.array([7, 8, 9]), (3, 1)), jnp.ones((3, 3), bool))
    written = Distribution.over(options, jnp.log(jnp.tile(probs, (3, 1))))
    teacher_ids = jnp.array([[8, 9, 1], [1, 2, 3], [8, 9, 1]])
    teacher_probs = jnp.tile(jnp.array([0.3, 0.1, 0.6]), (3, 1))
    punctuation = jnp.array([False, False, True])
    loss, mass = losses.distillation_loss(
        written, jnp.full(3, 7), punctuation, teacher_ids, teacher_probs
    )
    soft = -(0.75 * np.log(0.3) + 0.25 * np.log(0.2))
    np.testing.assert_allclose(loss, [soft, -np.log(0.5), -np.log(0.5)], 1e-5)
    np.testing.assert_allclose(mass, [0.4, 0.0, 0.4], 1e-5)


def test_a_gather_has_the_value_and_gradient_of_a_straight_through_one_hot():
    rng = np.random.default_rng(0)
    shapes = (4, 6), (6, 3), (4, 3), (4, 6)
    logits, table, pull, noise = (jnp.array(rng.normal(size=shape)) for shape in shapes)

    def objective(logits, table, one_hot):
        choice = choose(Distribution.over(Options(None, None), logits), noise)
        soft = jax.nn.softmax((logits + noise) / 0.5)
        hard = jax.nn.one_hot(choice.ids, 6) + soft - jax.lax.stop_gradient(soft)
        (path,) = gradient_paths(choice, [table], 0.5, jnp.float32)
        return (jnp.tanh(hard @ table if one_hot else table[choice.ids] + path) * pull).sum()

    graded = jax.jit(jax.value_and_grad(objective, (0, 1)), static_argnums=2)
    ours, plain = (graded(logits, table, one_hot) for one_hot in (False, True))
    jax.tree.map(lambda a, b: np.testing.assert_allclose(a, b, atol=1e-5), ours, plain)

"""Who moves whom in one step of Algorithm 1."""

import functools
import operator

import jax
import numpy as np
import pytest

from jaxwm.game.checkpoints import load_state
from jaxwm.game.config import load_recipe
from jaxwm.game.devices import Devices, unreplicate
from jaxwm.game.material import Material
from jaxwm.game.networks import Networks
from jaxwm.game.players import Players, init_state
from jaxwm.game.step import Game, pmapped_step
from jaxwm.text.corpus import PYTHON_MANUAL, load_corpus

ENCODER = {"table", "frozen_mark", "reader", "message_in", "output"}
DECODER = {"message_out"}


@pytest.fixture(scope="module")
def stepped(tiny_run):
    """Steps from a trained state with no momentum and no L2, under the given weights."""
    config, devices = tiny_run.config, Devices()
    step = pmapped_step(tiny_run.networks(True), tiny_run.steps, devices)
    batch = Material(config, load_corpus(PYTHON_MANUAL), tiny_run.vocabulary).batches(Devices())[0]
    state = load_state(tiny_run)

    @functools.cache
    def under(term):
        weights = {name: np.float32(name == term) for name in config.loss}
        inputs = devices.replicate(state), devices.shard(batch), devices.replicate(weights)
        return unreplicate(step(*inputs)[0]).players

    return under


def moved(left, right):
    differs = jax.tree.map(lambda a, b: (a != b).any(), left, right)
    return {name for name, tree in differs.items() if jax.tree.reduce(operator.or_, tree)}


@pytest.mark.parametrize(
    ("term", "parts"),
    [
        ("bits", ENCODER | DECODER),
        ("label", ENCODER | DECODER),
        ("reconstruction", ENCODER),
        ("distillation", ENCODER),
        ("payoff", ENCODER),
        ("hinge", ENCODER),
    ],
)
def test_each_term_moves_its_parameters_and_no_others(stepped, term, parts):
    alone, without = stepped(term), stepped(None)
    assert moved(alone.watermarker.params, without.watermarker.params) == parts
    for name in Players._fields[:-1]:
        assert not moved(getattr(alone, name).params, getattr(without, name).params)


def test_bits_and_label_each_move_their_own_outputs(stepped):
    bits, label, without = (
        stepped(term).watermarker.params["message_out"]["bias"] for term in ("bits", "label", None)
    )
    assert (bits != without).tolist() == [True] * 4 + [False] * 16
    assert (label != without).tolist() == [False] * 4 + [True] * 16


def test_every_opponent_learns_from_its_own_loss(stepped, tiny_run):
    before, after = load_state(tiny_run).players, stepped(None)
    for name in Players._fields[:-1]:
        assert moved(getattr(before, name).params, getattr(after, name).params)


def test_the_paper_config_traces_at_full_size(tiny_run):
    config = load_recipe("configs/wt2_bpt005.py")
    config.teacher.model = tiny_run.config.teacher.model
    config.side_info, config.microbatch = "half", 2
    networks, devices = Networks(config, tiny_run.vocabulary, None, True), Devices()
    state = jax.eval_shape(lambda: devices.replicate(init_state(networks, 10, 0)))
    batch = Material(config, load_corpus(PYTHON_MANUAL), tiny_run.vocabulary).batches(Devices())[0]
    weights = devices.replicate(config.loss.to_dict())
    after, logs, _ = jax.eval_shape(
        devices.pmap(Game(networks, 10).step), state, devices.shard(batch), weights
    )
    assert jax.tree.map(np.shape, after) == jax.tree.map(np.shape, state)
    assert state.players.watermarker.params["table"].shape[-1] == 512
    assert {f"watermarker/{name}" for name, weight in config.loss.items() if weight} < set(logs)

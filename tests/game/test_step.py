"""Who moves whom in one step of Algorithm 1."""

import functools
import operator

import jax
import numpy as np
import pytest

from jaxwm.game.checkpoints import load_state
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
    """The players after one step with one term alone, on a batch where the hinge acts."""
    config, devices = tiny_run.config, Devices()
    step = pmapped_step(tiny_run.networks(True), tiny_run.steps, devices)
    batches = Material(config, load_corpus(PYTHON_MANUAL), tiny_run.vocabulary).batches(devices)
    state = load_state(tiny_run)
    # A discriminator that is nearly undecided does better than chance on some batch.
    for weights in state.players.discriminator.params["Dense_1"].values():
        weights *= 0.01

    def once(term, number):
        weights = {name: np.float32(name == term) for name in config.loss}
        inputs = (
            devices.replicate(state),
            devices.shard(batches[number]),
            devices.replicate(weights),
        )
        return unreplicate(step(*inputs))

    number = next(n for n in range(30) if once(None, n)[1]["game/hinge_fires"])
    return functools.cache(lambda term: once(term, number)[0].players)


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


def test_microbatches_change_nothing(config, tiny_run):
    devices = Devices()
    batch = Material(config, load_corpus(PYTHON_MANUAL), tiny_run.vocabulary).batches(devices)[0]
    weights = devices.replicate({name: np.float32(each) for name, each in config.loss.items()})

    def second_logs(microbatch):
        config.microbatch = microbatch
        networks = Networks(config, tiny_run.vocabulary, tiny_run.shortlist, True)
        step = pmapped_step(networks, tiny_run.steps, devices)
        state = step(devices.replicate(load_state(tiny_run)), devices.shard(batch), weights)[0]
        return {
            k: float(v)
            for k, v in unreplicate(step(state, devices.shard(batch), weights)[1]).items()
        }

    assert second_logs(2) == pytest.approx(second_logs(0), rel=1e-2, abs=1e-3)


def test_the_papers_form_of_the_game_traces(config, tiny_run):
    """Attention, the whole vocabulary, the full MINE, microbatches and side information."""
    config.update(side_info="half", microbatch=2, must_copy=False, carrier=False)
    config.shortlist.size, config.mine.simple = 0, False
    for net in (config.net, config.attacker.net):
        net.update(layers=1, writer_layers=1, neighbours=0)
    networks, devices = Networks(config, tiny_run.vocabulary, None, True), Devices()
    state = jax.eval_shape(lambda: devices.replicate(init_state(networks, 10, 0)))
    batch = Material(config, load_corpus(PYTHON_MANUAL), tiny_run.vocabulary).batches(devices)[0]
    weights = devices.replicate(config.loss.to_dict())
    step = devices.pmap(Game(networks, 10).step)
    after, logs, _ = jax.eval_shape(step, state, devices.shard(batch), weights)
    assert jax.tree.map(np.shape, after) == jax.tree.map(np.shape, state)
    assert {f"watermarker/{name}" for name, weight in config.loss.items() if weight} < set(logs)

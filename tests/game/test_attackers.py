"""Trained attackers, and the learned scheme that they attack."""

import shutil

import pytest

from jaxwm.attacks.denoisers import trained_attack
from jaxwm.game.checkpoints import load_marker, store
from jaxwm.game.denoiser import DenoiserTrainer, Plateau
from jaxwm.game.run import Run
from jaxwm.schemes.learned import LearnedScheme
from jaxwm.text.corpus import PYTHON_MANUAL, load_corpus


@pytest.fixture(scope="module")
def texts(tiny_run):
    return list(tiny_run.vocabulary.segments(load_corpus(PYTHON_MANUAL).text("test"), 80))[:8]


def test_a_marked_text_keeps_its_frozen_tokens_and_ignores_its_batch(tiny_run, texts):
    scheme, vocabulary = LearnedScheme(tiny_run), tiny_run.vocabulary
    marked = scheme.embed(texts, [(0, 1, 1, 0)] * len(texts))
    assert scheme.embed(texts[3:4], [(0, 1, 1, 0)]) == marked[3:4]
    assert [each.text for each in marked] != texts
    for text, each in zip(texts, marked, strict=True):
        before, after = vocabulary.encode(text).ids, vocabulary.encode(each.text).ids
        assert len(before) == len(after)
        assert not vocabulary.must_copy(before)[before != after].any()


def test_the_adaptive_attacker_learns_to_undo_a_marker_and_is_kept(
    tiny_run, texts, tmp_path, monkeypatch
):
    run = Run.open(shutil.copytree(tiny_run.folder, tmp_path / "run"))
    params, step = load_marker(run)
    params["output"]["swap_bias"][:, 1] = 5.0  # It now takes the first swap wherever it can.
    store(run.folder / f"checkpoints/{step}/marker", params)
    marked = [m.text for m in LearnedScheme(run).embed(texts, [(0, 0, 0, 0)] * len(texts))]

    def differences(others):
        ids = (map(run.vocabulary.encode, each) for each in (texts, others))
        return sum((a.ids != b.ids).sum() for a, b in zip(*ids, strict=True))

    attacked = trained_attack(run, "adaptive", max_steps=100)(marked)
    assert differences(attacked) < 0.5 * differences(marked)
    monkeypatch.delattr(DenoiserTrainer, "train")
    assert trained_attack(run, "adaptive", max_steps=100)(marked) == attacked


def test_training_ends_only_when_the_loss_has_stalled_at_each_rate():
    plateau = Plateau(patience=2, tolerance=0.01)
    for loss in (1.0, 0.9, 0.9, 0.8, 0.8, 0.8, 0.8, 0.8, 0.8):
        plateau.observe(loss)
        assert not plateau.reached
    plateau.observe(0.8)
    assert plateau.reached

"""Trained attackers, and the learned scheme that they attack."""

import pytest

from jaxwm.attacks.denoisers import trained_attack
from jaxwm.game.denoiser import DenoiserTrainer, Plateau
from jaxwm.schemes.learned import LearnedScheme
from jaxwm.text.corpus import PYTHON_MANUAL, load_corpus


@pytest.fixture(scope="module")
def texts(tiny_run):
    return list(tiny_run.vocabulary.segments(load_corpus(PYTHON_MANUAL).test, 80))[:8]


def test_a_marked_text_keeps_its_frozen_tokens_and_ignores_its_batch(tiny_run, texts):
    scheme, vocabulary = LearnedScheme(tiny_run), tiny_run.vocabulary
    marked = scheme.embed(texts, [(0, 1, 1, 0)] * len(texts))
    assert scheme.embed(texts[3:4], [(0, 1, 1, 0)]) == marked[3:4]
    for text, each in zip(texts, marked, strict=True):
        before, after = vocabulary.encode(text).ids, vocabulary.encode(each.text).ids
        assert len(before) == len(after) and (before != after).any()
        assert not vocabulary.must_copy(before)[before != after].any()


def test_the_adaptive_attacker_learns_to_undo_a_marker_and_is_kept(tiny_run, texts, monkeypatch):
    attack = trained_attack(tiny_run, "adaptive", max_steps=200)
    marked = [m.text for m in LearnedScheme(tiny_run).embed(texts, [(0, 0, 0, 0)] * len(texts))]

    def differences(others):
        ids = (map(tiny_run.vocabulary.encode, each) for each in (texts, others))
        return sum((a.ids != b.ids).sum() for a, b in zip(*ids, strict=True))

    assert differences(attack(marked)) < 0.7 * differences(marked)
    monkeypatch.delattr(DenoiserTrainer, "train")
    assert trained_attack(tiny_run, "adaptive", max_steps=200)(marked) == attack(marked)


def test_training_ends_only_when_the_loss_has_stalled_at_each_rate():
    plateau = Plateau(patience=2, tolerance=0.01)
    for loss in (1.0, 0.9, 0.9, 0.8, 0.8, 0.8, 0.8, 0.8, 0.8):
        plateau.observe(loss)
        assert not plateau.reached
    plateau.observe(0.8)
    assert plateau.reached

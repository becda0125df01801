"""CALS and IF with made-up models, whose choices depend on context as real ones do."""

import random
import re
import zlib

import jax.numpy as jnp
import numpy as np
import pytest

from jaxwm.nets.masked_lm import load_masked_lm
from jaxwm.schemes.baselines.anchors import Anchors
from jaxwm.schemes.baselines.cals import Cals, Substitutes
from jaxwm.schemes.baselines.infill import BertInfill
from jaxwm.schemes.baselines.invariant import InvariantFeatures, prefix_code
from jaxwm.schemes.baselines.memo import remembered
from jaxwm.schemes.baselines.robust_infill import example, train_robust_infill

PAIRS = [["big", "large"], ["house", "home"], ["quick", "fast"], ["begin", "start"]]
WORDS = [word for pair in PAIRS for word in pair]


def chance(value):
    return zlib.crc32(repr(value).encode()) / 2**32


def substitutes(context):
    return next(pair for pair in PAIRS if context[1] in pair) if chance(context) < 0.7 else []


def round_trip(scheme):
    rng = random.Random(0)
    texts = [" ".join(rng.choices([*WORDS, "the"], k=14)) + " ." for _ in range(200)]
    marked = scheme.embed(texts, [tuple(rng.choices([0, 1], k=64)) for _ in texts])
    assert sum(len(each.bits) for each in marked) > 100
    return scheme.extract([each.text for each in marked], []) == [each.bits for each in marked]


def test_cals_reads_what_it_wrote_and_needs_its_substitutability_test(monkeypatch):
    assert round_trip(Cals(substitutes))
    monkeypatch.setattr(Cals, "_substitutable", lambda *_: True)
    assert not round_trip(Cals(substitutes))


def test_cals_drops_stop_words_forms_of_the_word_and_what_is_not_entailed():
    fillers = ["walked", "walking", "the", "##s", "Ran", "flew", "went", "moved"]
    scores = {"walked": 0.99, "flew": 0.2, "went": 0.96, "moved": 0.97}

    def entailment(pairs):
        return [scores[second.split()[1]] for _, second in pairs]

    context = "He ", "walked", " home"
    assert Substitutes(lambda _: [fillers], entailment)(context) == ["walked", "moved"]
    assert Substitutes(lambda _: [fillers], entailment, judged=2)(context) == ["walked"]


def test_if_reads_what_it_wrote_though_some_fillings_move_the_gaps():
    def anchors(sentence):
        spans = [word.span() for word in re.finditer(r"\w+", sentence)]
        return [spans[2], spans[5 if chance(sentence) < 0.7 else 6]]

    def infill(frame):
        return [sorted(WORDS, key=lambda word: chance((frame, word))) for _ in frame[1:]]

    assert round_trip(InvariantFeatures(anchors, infill))


@pytest.mark.parametrize("count", range(2, 18))
def test_every_message_starts_with_exactly_one_code(count):
    codes = prefix_code(count)
    for number in range(32):
        message = tuple(map(int, f"{number:05b}"))
        assert sum(message[: len(code)] == code for code in codes) == 1


def test_anchors_follow_syntax_or_keywords():
    pytest.importorskip("en_core_web_sm")
    sentence = "Later the army left Paris quickly and marched to the coast."
    found = {kind: Anchors(kind)(sentence) for kind in ("syntactic", "keyword")}
    assert [sentence[slice(*gap)] for gap in found["syntactic"]] == ["and"]
    assert [sentence[slice(*gap)] for gap in found["keyword"]] == ["quickly"]


def test_robust_infill_learns_to_fill_damaged_sentences_as_clean_ones(tiny_teacher):
    lm = load_masked_lm(tiny_teacher, jnp.float32)
    pair = example("the value of the object is set", "the of the object is set", [(10, 12)])
    assert pair == (("the value ", " the object is set"), ("the ", " the object is set"))
    assert example("a of b", "a b", [(2, 4)]) is None
    student, losses = train_robust_infill(lm, [pair] * 2, epochs=20, batch=2, rate=1e-2)
    assert np.isfinite(losses).all() and losses[-1] < losses[0] / 2
    [words] = BertInfill(student)(pair.corrupted)
    assert len(set(words) & set(BertInfill(lm)(pair.clean)[0])) > 16


def test_answers_outlive_a_kill_in_the_middle_of_a_line(tmp_path):
    path = tmp_path / "memo.jsonl"
    ask = remembered(str.upper, path)
    assert [ask("a"), ask("b")] == ["A", "B"]
    path.write_bytes(path.read_bytes()[:-3])
    assert list(map(remembered(lambda _: "anew", path), "ab")) == ["A", "anew"]
    assert remembered(None, path)("b") == "anew"

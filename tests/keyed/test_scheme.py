import random

import numpy as np
import pytest

from jaxwm.attacks.lexicon import MODES, LexiconAttack
from jaxwm.errors import JaxwmError
from jaxwm.schemes.keyed.lexicon import Lexicon
from jaxwm.schemes.keyed.scheme import KeyedScheme


@pytest.fixture(scope="module")
def scheme(agreeable):
    return KeyedScheme(model=agreeable)


@pytest.fixture(scope="module")
def copies(scheme, essay):
    messages = [tuple(random.Random(n).choices((0, 1), k=1000)) for n in range(8)]
    return scheme.embed([essay] * len(messages), messages)


def accuracy(scheme, copies, attack):
    read = scheme.extract(attack([c.text for c in copies]), [c.side_info for c in copies])
    return np.mean(np.array(read) == np.array([c.bits for c in copies]))


def test_bits_come_back_even_inside_other_text(scheme, copies):
    assert len(copies[0].bits) > 50
    assert accuracy(scheme, copies, list) == 1
    before = "Gulls often cry, although they rarely sing.\n\n"
    assert accuracy(scheme, copies, lambda texts: [before + text for text in texts]) > 0.97


def test_the_original_and_a_wrong_key_read_at_chance(scheme, copies, essay, agreeable):
    assert 0.4 < accuracy(scheme, copies, lambda texts: [essay] * len(texts)) < 0.6
    assert 0.3 < accuracy(KeyedScheme(b"other", agreeable), copies, list) < 0.7


@pytest.mark.parametrize("mode", MODES)
def test_an_attacker_with_the_lexicon_removes_the_mark(scheme, copies, mode):
    assert 0.4 < accuracy(scheme, copies, LexiconAttack(mode)) < 0.6


def test_reset_makes_copies_alike_and_spares_quotations():
    attack = LexiconAttack("reset", Lexicon.parse("format 1\nhuge, enormous"))
    texts = ['A huge dog, "an enormous one".', 'An enormous dog, "an enormous one".']
    assert attack(texts) == [texts[0]] * 2


def test_the_model_reads_a_text_once_and_the_rate_is_a_cap(essay, agreeable):
    asked = []

    def judge(gaps):
        asked.extend(gaps)
        return agreeable(gaps)

    marked = KeyedScheme(model=judge).embed([essay] * 2, [(1,) * 999] * 2)
    assert len(asked) == len(set(asked)) > 0
    assert marked[0].text == marked[1].text != essay


def test_bad_settings_are_named():
    with pytest.raises(JaxwmError, match="reset or redraw"):
        LexiconAttack("shuffle")

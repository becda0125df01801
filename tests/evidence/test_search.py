import random
from fractions import Fraction

import numpy as np
import pytest
from scipy.stats import binom

from jaxwm.evidence import mixing
from jaxwm.evidence.scores import odds, points
from jaxwm.evidence.search import Search
from jaxwm.evidence.slots import Slot
from jaxwm.evidence.targets import Targets
from jaxwm.evidence.trials import Reading

KEY = bytes(range(32))


def slots(count, known=True, value=lambda identity, members: 0):
    made = []
    for n in range(count):
        members, identity = tuple(range(2 + n % 3)), b"%d" % n
        shown = int(value(identity, members))
        made.append(Slot((n, n + 1), identity, len(members), shown, 1 + n % 16, members))
    return made if known else [slot._replace(fitting=None) for slot in made]


def mix(owners, count, rng):
    targets = Targets(KEY, owners)
    return slots(count, value=lambda *slot: rng.choice(targets.best(*slot)))


def test_points_follow_their_stated_odds():
    some = slots(6) + slots(6, known=False)
    for slot, earned in zip(some, points(some, Targets(KEY, range(20_000))), strict=True):
        total = sum(ways for _, ways in odds(slot))
        for score, ways in odds(slot):
            assert abs((earned == score).mean() - ways / total) < 0.015


def test_trials_share_one_alpha_and_count_an_identity_once():
    reading = Reading(slots(60) * 5, reserved=mixing.SHARE)
    assert len(reading.trials) > 10
    assert sum(trial.share for trial in reading.trials) + mixing.SHARE == 1
    for trial in reading.trials:
        assert len({reading.slots[n].identity for n in trial.terms}) == len(trial.terms)


@pytest.mark.parametrize("some", [[], slots(90) * 2, slots(200, known=False)])
def test_the_whole_chance_is_the_first_trials(some):
    search = Search(Reading(some))
    for owner, score in enumerate(search._scores(Targets(KEY, range(5)))[0].tolist()):
        assert search.whole_chance(KEY, owner) == search._chance(0, score)


def test_search_misses_nobody_whom_the_whole_text_accuses():
    search, level = Search(Reading(slots(20))), Fraction(1, 50)
    found = {each.owner for each in search.find(KEY, np.arange(300), level)}
    assert found == {n for n in range(300) if search.whole_chance(KEY, n) <= level} != set()


def test_accomplices_expose_a_mixer_who_would_pass_alone():
    text, owners, level = (
        mix([3, 50, 77], 130, random.Random(0)),
        np.arange(200),
        Fraction(1, 10**9),
    )
    assert not list(Search(Reading(text, mixing.SHARE)).find(KEY, owners, level))
    found = {each.owner for each in mixing.Mixing(text, []).find(KEY, owners, level)}
    assert found and found <= {3, 50, 77}


def test_an_innocent_beside_mixers_is_named_no_more_often_than_the_level():
    """Each innocent is tested with the true mixers, or with chance ones, as accomplices."""
    test = mixing.Mixing(mix([0, 1], 30, random.Random(0)), [[n // 3 for n in range(30)]])
    level, named = Fraction(1, 4), 0
    for start in range(2, 902, 6):
        mixers = [0, 1] if start % 12 == 2 else []
        recipients = np.array([*mixers, *range(start, start + 6)])
        named += sum(each.owner > 1 for each in test.find(KEY, recipients, level))
    assert 15 < named <= binom.ppf(0.999, 900, float(level * mixing.SHARE))

import itertools
import math
from fractions import Fraction

from hypothesis import given, settings
from hypothesis import strategies as st

from jaxwm.evidence.tails import SMALLEST, Sum, round_up

ODDS = st.dictionaries(st.integers(0, 12), st.integers(1, 4), min_size=2, max_size=3).map(
    lambda ways: tuple(sorted(ways.items()))
)
COIN = ((0, 1), (1, 1))


def enumerated_tail(terms, score):
    outcomes = list(itertools.product(*terms))
    ways = [math.prod(w for _, w in outcome) for outcome in outcomes]
    hits = [w for w, o in zip(ways, outcomes, strict=True) if sum(p for p, _ in o) >= score]
    return Fraction(sum(hits), sum(ways))


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.lists(ODDS, min_size=1, max_size=6), st.integers(0, 100))
def test_tail_matches_enumeration_from_above(terms, percent):
    total = Sum(terms)
    score = total.most * percent // 100
    truth = enumerated_tail(terms, score)
    assert truth <= total.tail(score) <= truth * (1 + Fraction(1, 10**8))
    assert total.chernoff(score) * (1 + Fraction(1, 10**20)) >= truth


def binomial_tail(n, score):
    term, total = 1, 0
    for k in range(n, score - 1, -1):
        total, term = total + term, term * k // (n - k + 1)
    return Fraction(total, 2**n)


def test_far_tail_is_exact():
    assert 1 <= Sum([COIN] * 900).tail(850) / binomial_tail(900, 850) < 1.000001


def test_long_sums_get_a_close_bound():
    assert 1 < Sum([COIN] * 20_000).tail(10_500) / binomial_tail(20_000, 10_500) < 20


def test_tiny_chances_stay_positive():
    assert Sum([COIN] * 5000).tail(5000) == SMALLEST
    assert round_up(SMALLEST) == 1e-300


def test_rounding_never_favours_an_accusation():
    assert round_up(Fraction(10_001, 10**10)) == 1.01e-6
    assert round_up(Fraction(7, 2)) == 1

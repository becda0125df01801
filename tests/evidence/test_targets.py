import hmac
from collections import Counter

import numpy as np
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from scipy import stats

from jaxwm.evidence.targets import Targets

KEY = bytes(range(32))


def test_priorities_are_the_documented_counter_mode_stream():
    seed = hmac.digest(KEY, b"jaxwm/1/targets\0" + b"slot", "sha256")
    counter = (2).to_bytes(8, "big") + bytes(8)
    stream = Cipher(algorithms.AES(seed), modes.CTR(counter)).encryptor().update(bytes(200))
    found = Targets(KEY, range(100)).priorities(b"slot", [2])
    assert found.tobytes() == stream


def test_an_owner_has_the_same_ranking_in_any_company():
    everyone = Targets(KEY, range(1, 1000)).priorities(b"slot", range(4))
    some = Targets(KEY, [977, 2**40, 3]).priorities(b"slot", (1, 3))
    assert (some[:, [0, 2]] == everyone[[1, 3]][:, [976, 2]]).all()


def test_rankings_are_uniform_permutations():
    order = Targets(KEY, range(60_000)).priorities(b"slot", range(3)).argsort(axis=0)
    counts = Counter(map(tuple, order.T.tolist()))
    assert len(counts) == 6
    assert stats.chisquare(list(counts.values())).pvalue > 1e-3


def test_three_owners_say_nothing_about_a_fourth():
    targets = Targets(KEY, [1, 2, 4, 1 ^ 2 ^ 4])
    bits = np.array([targets.best(b"%d" % i, (0, 1)) for i in range(2000)])
    assert abs((bits.sum(axis=1) % 2).mean() - 0.5) < 0.04


def test_the_best_member_beats_the_others():
    targets = Targets(KEY, [5])
    best = int(targets.best(b"slot", (0, 2, 5))[0])
    assert targets.beaten([(b"slot", (0, 2, 5), best)]).tolist() == [[2]]

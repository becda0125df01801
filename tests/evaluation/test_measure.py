import dataclasses
import json
from types import SimpleNamespace

import numpy as np
import pytest

from jaxwm.attacks.named import each_text, named_attack
from jaxwm.attacks.remarking import remarking
from jaxwm.errors import JaxwmError
from jaxwm.evaluation import bits, changes, intervals, meters
from jaxwm.evaluation.display import format_rows
from jaxwm.evaluation.measure import measure, measure_forgery
from jaxwm.evaluation.meters import Meters
from jaxwm.evaluation.models import SMALL_NLI
from jaxwm.evaluation.published import published

PLAIN = Meters(sbert=None)


def test_rows_of_a_scheme_whose_figures_are_known(spelling, texts):
    attacks = {
        "identity": named_attack("identity"),
        "respell": each_text(lambda text: text.replace("gray", "grey")),
    }
    clean, identity, respelled = rows = measure(spelling, texts, attacks, meters=PLAIN)
    assert identity == {**clean, "attack": "identity"}
    assert clean["bpt"] == pytest.approx(4 / 12)
    assert clean["bit_accuracy"] == clean["verification_rate"] == 1
    assert clean["accuracy_per_bit"] == [1, 1, 1, 1]
    assert clean["samples"]["verification_rate"] == 200 * 4 // 20
    assert clean["patterns"] == 1
    assert clean["pattern_occurrences"] == round(clean["changed_share"] * 200 * 12)
    assert respelled["attack_changed_share"] == clean["changed_share"]
    assert respelled["bit_accuracy"] == pytest.approx(1 - 3 * clean["changed_share"])
    assert respelled["meteor_drop"] == pytest.approx(clean["meteor"] - respelled["meteor"])
    assert clean["sbert_distance"] is None
    for control in "control_original", "control_unrelated":
        low, high = clean["intervals"][control]
        assert low < 0.5 < high
    assert json.loads(json.dumps(rows, allow_nan=False)) == rows
    assert "respell" in format_rows(rows) and "SBERT" not in format_rows(rows)


def test_controls_expose_side_information_that_holds_the_message(spelling, texts):
    def embed(texts, messages):
        return [dataclasses.replace(m, side_info=m.bits) for m in spelling.embed(texts, messages)]

    cheat = SimpleNamespace(embed=embed, extract=lambda texts, side_info: side_info)
    [row] = measure(cheat, texts, {}, meters=PLAIN)
    assert row["control_original"] == row["control_unrelated"] == row["false_alarm_rate"] == 1


def test_an_attack_may_erase_everything(spelling, texts):
    _, row = measure(spelling, texts[:5], {"erase": each_text(lambda _: "")}, meters=PLAIN)
    assert (row["bit_accuracy"], row["attack_changed_share"], row["meteor"]) == (0, 1, 0)


@pytest.mark.parametrize(
    "attack, cause", [(lambda t: t[1:], "one entry per text"), (each_text(len), "returned int")]
)
def test_a_faulty_attack_is_named(spelling, texts, attack, cause):
    with pytest.raises(JaxwmError, match=f"'mine'.*{cause}"):
        measure(spelling, texts[:3], {"mine": attack}, meters=PLAIN)


def test_missing_and_surplus_bits_are_errors():
    sent, read = [(1, 0, 1, 1), (0, 0)], [(1, 0), (0, 0, 1, 1)]
    assert bits.bit_accuracy(sent, read).value == 0.5
    assert bits.bit_agreement(sent, read).value == 1
    assert bits.accuracy_per_bit(sent, read) is None


@pytest.mark.parametrize("matches, verified", [(15, 1), (14, 0), (0, 0)])
def test_verification_takes_fifteen_of_twenty(matches, verified):
    read = (1,) * matches + (0,) * (20 - matches)
    assert bits.verification_rate([(1,) * 20], [read]).value == verified


def test_intervals_cover_the_truth_when_errors_cluster_in_texts():
    rng = np.random.default_rng(0)
    found = [intervals.share(4 * (rng.random(100) < 0.7), [4] * 100).interval for _ in range(300)]
    assert 0.92 <= np.mean([low < 0.7 < high for low, high in found]) <= 0.98
    assert intervals.share([4] * 10, [4] * 10).interval[0] < 0.95


@pytest.mark.parametrize(
    "text, changed",
    [
        ("Then Ada did not sell the 3 houses.", set()),
        ("Then Ada didn't sell the 3 homes.", set()),
        ("Later Ada did not sell the 3 homes.", set()),
        ("Then Ada did also sell the 3 homes.", {"negation_changed"}),
        ("Then Ada did not sell the 4 homes.", {"number_changed"}),
        ("Then she did not sell the 3 homes.", {"name_changed"}),
    ],
)
def test_changes_of_fact(text, changed):
    found = changes.fact_changes(["Then Ada did not sell the 3 homes."], [text])
    assert {key for key, estimate in found.items() if estimate.value} == changed


def test_meteor_says_when_it_lacks_synonyms(monkeypatch):
    monkeypatch.setattr(meters, "has_wordnet", lambda: False)
    assert "lacking the synonym stage" in PLAIN.describe()["meteor"]
    original = [f"w{n}" for n in range(80)]
    marked = ["other" if n in (20, 50) else word for n, word in enumerate(original)]
    assert meters.meteor(" ".join(original), " ".join(marked)) == pytest.approx(0.975, abs=1e-3)


def test_without_pytorch_the_models_are_reported_as_not_measured(monkeypatch, spelling, texts):
    monkeypatch.setattr("importlib.util.find_spec", lambda name: None)
    both = Meters(nli=SMALL_NLI)
    [row] = measure(spelling, texts[:5], {}, meters=both)
    assert row["sbert_distance"] is row["entailment_forward"] is None
    assert '".[metrics]"' in both.describe()["sbert"]


def test_models_read_the_stated_sample_in_both_directions(monkeypatch):
    monkeypatch.setattr(meters, "missing", lambda *modules: None)
    monkeypatch.setattr(meters, "_embed", lambda _, texts: np.array([[len(t)] for t in texts]))
    monkeypatch.setattr(meters, "load_entailment", lambda _: lambda ps: [b in a for a, b in ps])
    scores = Meters("sbert", "nli", sample_size=3).read(["a red car"] * 10, ["red car"] * 10)
    assert len(scores["meteor"]) == 10
    assert scores["sbert_distance"].tolist() == [2, 2, 2]
    assert scores["entailment_forward"] == [True] * 3
    assert scores["entailment_backward"] == [False] * 3


def test_published_figures_are_found_by_setting():
    assert published("ours", "adaptive", "bit_accuracy", 80) == 0.714
    assert published("original", "adaptive", "verification_rate", 20) == 0.611
    assert published("ours", "dae", "bit_accuracy", 80) is None


def test_a_forger_copies_habits_but_not_a_code_of_positions(spelling, texts):
    single = [text.replace("grey", "pale", 3) for text in texts]
    assert measure_forgery(spelling, single, meters=PLAIN)["bit_accuracy"] == 1
    assert measure_forgery(spelling, texts, meters=PLAIN)["bit_accuracy"] < 0.8


def test_marking_again_leaves_chance(spelling, texts):
    _, row = measure(spelling, texts, {"remark": remarking(spelling)}, meters=PLAIN)
    assert row["bit_accuracy"] == pytest.approx(0.5, abs=0.06)

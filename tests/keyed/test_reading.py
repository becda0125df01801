import random
import subprocess
import sys
import textwrap
import unicodedata

import pytest

from jaxwm.schemes.keyed.choices import find_choices
from jaxwm.schemes.keyed.lexicon import Lexicon, default_lexicon
from jaxwm.schemes.keyed.reading import read_slots
from jaxwm.text.prose import Prose, apply_edits


def shown(text, bold=False):
    return [(slot.identity, slot.value) for slot in read_slots(text, default_lexicon(bold))]


def assert_reads_back(text, judge, bold):
    choices = find_choices(Prose(text), default_lexicon(bold), model=judge, dialogue=True)
    assert len(choices) > len(text.split()) / 100
    rng = random.Random(0)
    for _ in range(3):
        picks = {choice.slot.span: (rng.choice(choice.members), choice) for choice in choices}
        edits = [c.edits[member] for member, c in picks.values() if member in c.edits]
        assert shown(apply_edits(text, edits), bold) == [
            (slot.identity, picks.get(slot.span, [slot.value])[0])
            for slot in read_slots(text, default_lexicon(bold))
        ]


@pytest.mark.parametrize("bold", [False, True])
def test_any_mix_of_swaps_reads_back(essay, agreeable, bold):
    assert_reads_back(essay, agreeable, bold)


@pytest.mark.parametrize("genre", ["news", "novel", "machine-written"])
@pytest.mark.parametrize("bold", [False, True])
def test_any_mix_reads_back_in_each_genre(shared_data, agreeable, genre, bold):
    text = (shared_data / f"transfer/{genre}.txt").read_text("utf-8")
    assert_reads_back(text[:50_000], agreeable, bold)


@pytest.mark.parametrize(
    "copy",
    [
        str.upper,
        lambda text: textwrap.fill(text, 40, break_long_words=False),
        lambda text: text.replace("'", "’").replace('"', "”"),
        lambda text: unicodedata.normalize("NFD", text),
        lambda text: text.replace("fi", "ﬁ").replace(" ", "\u00a0"),
    ],
)
def test_copying_changes_no_slot(essay, copy):
    text = essay + " The café is nearly always crowded."
    assert shown(copy(text)) == shown(text)


def test_an_identity_depends_on_its_own_sentence_alone():
    sentence = "The harbour is nearly always crowded."
    assert shown(sentence)
    assert shown(f"Gulls cry. {sentence} Ships sail.") == shown(sentence)


def test_quoted_slots_count_for_less():
    lexicon = Lexicon.parse("format 1\nbig, large ; weights 16 16")
    assert [slot.weight for slot in read_slots('A big dog. "A big cat."', lexicon)] == [16, 4]


def test_reading_and_sure_sets_need_no_jax():
    code = """
import sys
from jaxwm.schemes.keyed import choices, lexicon, reading
from jaxwm.text.prose import Prose
text = "Gulls, for example, cry."
assert reading.read_slots(text, lexicon.default_lexicon())
assert choices.find_choices(Prose(text), lexicon.default_lexicon())
assert not {"jax", "transformers"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", code], check=True)

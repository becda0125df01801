import pytest

from jaxwm.errors import JaxwmError
from jaxwm.schemes.keyed.lexicon import Lexicon, default_lexicon
from jaxwm.schemes.keyed.protection import keeps_fixed_words
from jaxwm.schemes.keyed.reading import read_slots


@pytest.mark.parametrize(
    ("entries", "text", "expected"),
    [
        ("<amid, >among", "amid them", ["among them"]),
        ("<amid, >among", "among them", []),
        ("{begin/began}, start{/ed}", "it began", ["it started"]),
        ("endings V = /s\nhelp{V}, aid{V}", "it aids", ["it helps"]),
        ("hard, tough ; if _ to|for", "hard to say", ["tough to say"]),
        ("hard, tough ; if _ to|for", "hard water", []),
        ("hard, tough ; if _ to / . _", "Hard luck", ["Tough luck"]),
        ("hard, tough ; if _ !*ing", "hard going", []),
        ("class v = work try\nhard, tough ; unless @v _", "we try hard", []),
        ("guard g = unless try _\nhard, tough ; g", "we try hard", []),
        ("whether, if ; avoid _ ... or", "ask whether it rains much or not", []),
        ("whether, if ; avoid _ ... or", "ask whether. Now or never", ["ask if. Now or never"]),
        ("hard, tough\n  ; if _ to|\n  for  # comment", "hard for us", ["tough for us"]),
        ("keep = big bang\nbig, large", "the big bang", []),
        ("until, ~till", "wait until dawn", []),
        ("until, ~till", 'wait until dawn, or "till then"', []),
    ],
)
def test_syntax(variants, entries, text, expected):
    assert variants(entries, text) == expected


def test_a_habitual_word_is_written_where_the_author_uses_it(variants):
    text = "We stayed till noon. " + "It rained. " * 10 + "We slept until dawn."
    assert text.replace("until", "till") in variants("until, ~till", text)


def test_a_term_that_the_author_repeats_stays(variants):
    sentence = "This error is fatal. " + "So it goes. " * 8
    assert len(variants("error, mistake ; term", sentence * 2)) == 2
    assert variants("error, mistake ; term", sentence * 3) == []


def test_only_the_marker_obeys_avoid():
    lexicon = Lexicon.parse("format 1\nhard, tough ; avoid try _ ; weights 3 11")
    assert [slot.weight for slot in read_slots("Try hard. Try tough.", lexicon)] == [3, 11]


def test_a_file_reads_alike_however_it_was_saved():
    source = "format 1\nit's, it is\n  ; if _ so\n"
    saved = "\ufeff" + source.upper().replace("\n", "\r\n").replace("'", "’")
    assert Lexicon.parse(saved).sets == Lexicon.parse(source).sets


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("", "no sets"),
        ("format 2\na, b", "Line 1 .* 'format 1'"),
        ("format 1\n\nalone", "Line 3 .* 2 to 8 members"),
        ("format 1\na, a", "all different"),
        ("format 1\na, b2", "'b2' is not a word"),
        ("format 1\na, b ; if _ @verb", "no class named 'verb'"),
        ("format 1\na, b ; verb", "no guard named 'verb'"),
        ("format 1\na, b ; if to be", "needs a '_'"),
        ("format 1\na{/s}, b{/s/ed}", "same number of forms"),
        ("format 1\na, b ; weights 17", "from 0 to 16"),
        ("format 1\na, b ; weights 1 2 3", "more weights"),
        ("format 1\ncolour x = y", "'=' follows"),
    ],
)
def test_mistakes_are_named(source, message):
    with pytest.raises(JaxwmError, match=message):
        Lexicon.parse(source)


@pytest.mark.parametrize("bold", [False, True])
def test_english_swaps_no_negation_modal_or_number(bold):
    for word_set in default_lexicon(bold).sets:
        first, *others = word_set.members
        assert all(keeps_fixed_words(first, other) for other in others), word_set.name

import pytest

from jaxwm.schemes.keyed.choices import find_choices
from jaxwm.schemes.keyed.lexicon import Lexicon
from jaxwm.text.prose import Prose, apply_edits


def _agreeable(gaps):
    return [[0.0] * len(gap.fillers) for gap in gaps]


@pytest.fixture(scope="session")
def agreeable():
    """A judge that vetoes nothing, which leaves the rules to hold by themselves."""
    return _agreeable


@pytest.fixture(scope="session")
def variants():
    """Each text that one swap makes of `text`, under a lexicon of `entries`."""

    def find(entries, text, protected=(), **options):
        lexicon = Lexicon.parse(f"format 1\n{entries}")
        choices = find_choices(Prose(text, protected), lexicon, **{"model": _agreeable, **options})
        return [apply_edits(text, [edit]) for choice in choices for edit in choice.edits.values()]

    return find


@pytest.fixture(scope="session")
def essay(pytestconfig):
    return (pytestconfig.rootpath / "examples/essay.md").read_text("utf-8")

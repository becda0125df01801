from pathlib import Path

from jaxwm.text.documents import open_document

ROOT = Path(__file__).parents[2]
ESSAY = ROOT / "examples" / "essay.md"
FIXTURES = ROOT / "tests" / "fixtures"
LEXICON = FIXTURES / "lexicon.txt"
PROSE = open_document(ESSAY).prose.text
PARAGRAPHS = [each for each in PROSE.split("\n\n") if len(each.split()) > 20]


def named(verdict):
    return [match.owner for match in verdict.matches]


def lenient(gaps):
    """A judge that passes every swap."""
    return [[0.0] * len(gap.fillers) for gap in gaps]


def files(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}

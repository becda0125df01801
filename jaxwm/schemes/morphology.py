"""Stop words, stems and lemmas."""

import functools

from nltk.corpus import wordnet
from nltk.stem import PorterStemmer

# English function words, in lower case. The single letters are what contractions leave behind.
STOP_WORDS = frozenset(
    """
    a an the this that these those each any some all both few more most other such same own no
    i me my myself we us our ours ourselves you your yours yourself yourselves he him his himself
    she her hers herself it its itself they them their theirs themselves
    what which who whom when where why how here there
    be am is are was were been being have has had having do does did doing can will should
    about above after against at before below between by down during for from in into of off on
    out over through to under until up with and as because but if nor or so than while
    again further just not now once only then too very d ll m re s t ve
    """.split()  # noqa: SIM905
)

_STEMMER = PorterStemmer()


@functools.cache
def has_wordnet() -> bool:
    """Whether NLTK finds WordNet, which `python -m nltk.downloader wordnet` installs."""
    try:
        wordnet.ensure_loaded()
    except (LookupError, OSError):
        return False
    return True


@functools.cache
def roots(word: str) -> frozenset[str]:
    """The word's Porter stem and, given WordNet, its lemma under each part of speech."""
    lower = word.lower()
    lemmas = [wordnet.morphy(lower, part) for part in "nvar"] if has_wordnet() else []
    return frozenset([lower, _STEMMER.stem(lower), *filter(None, lemmas)])

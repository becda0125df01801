"""Tells English prose from the rest."""

import re
from collections import Counter

from jaxwm.errors import JaxwmError

_SAMPLE_CHARACTERS = 1000
_SAMPLES = 100
_LEAST_ENGLISH_SHARE = 1 / 3
_LEAST_LETTERS = 40  # Fewer say too little about their language.


def require_english(text: str) -> None:
    """Refuses text without words, and text that is plainly in another language."""
    import pycld2

    if not any(map(str.isalpha, text)):
        raise JaxwmError("The text is empty: it has no words.")
    letters: Counter[str] = Counter()
    step = max(_SAMPLE_CHARACTERS, len(text) // _SAMPLES)
    for start in range(0, len(text), step):
        words = re.findall(r"[^\W\d_]+", text[start : start + _SAMPLE_CHARACTERS])
        reliable, _, languages = pycld2.detect(" ".join(words), isPlainText=True)
        if reliable:
            letters[languages[0][0]] += sum(map(len, words))
    total = letters.total()
    if total >= _LEAST_LETTERS and letters["ENGLISH"] < _LEAST_ENGLISH_SHARE * total:
        language = letters.most_common(1)[0][0].title()
        raise JaxwmError(f"The text seems to be in {language}. Only English is supported.")

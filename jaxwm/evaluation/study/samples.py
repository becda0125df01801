"""The texts that the study measures. Every scheme of a kind gets the same ones."""

import functools

from ml_collections import ConfigDict

from jaxwm.errors import JaxwmError
from jaxwm.evaluation.changes import words
from jaxwm.evaluation.intervals import evenly_spaced
from jaxwm.evaluation.study.jobs import SENTENCES
from jaxwm.schemes.sentences import split_sentences
from jaxwm.text.corpus import Corpus, load_corpus, load_test_text
from jaxwm.text.vocabulary import Vocabulary

_FEWEST_WORDS = 8


class Samples:
    """Reads and cuts each text once. A sentence has at most `most_words` words and marks."""

    def __init__(self, recipe: ConfigDict, most_words: int) -> None:
        self._recipe, self._most_words = recipe, most_words
        self._cut = functools.cache(self._cut_anew)

    @functools.cached_property
    def corpus(self) -> Corpus:
        data = self._recipe.data
        return load_corpus(data.name, data.subset, data.path)

    @functools.cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary.of_model(self._recipe.teacher.model)

    def texts(self, length: int, count: int, split: str = "test", file: str = "") -> list[str]:
        """At most `count`, evenly spaced over a split, or over `file`."""
        if not (texts := self._cut(length, split, file)):
            wanted = f"text of {length} tokens" if length else "sentence of the length asked for"
            raise JaxwmError(f"{file or f'The {split} split'} holds no {wanted}.")
        return evenly_spaced(texts, count)

    def _cut_anew(self, length: int, split: str, file: str) -> list[str]:
        text = load_test_text(file) if file else getattr(self.corpus, split)
        if length != SENTENCES:
            return list(self.vocabulary.segments(text, length))
        prose = (s.strip() for s in split_sentences(text) if "=" not in s)  # WikiText's headings.
        return [s for s in prose if _FEWEST_WORDS <= len(words(s)) <= self._most_words]

"""Keyed marking against CALS on the same text, and blind reading against marking.

    python -m benchmarks.keyed_speed FOLDER

CALS is slow, so the two are compared on the first sentences of the first genre alone.
Both models are loaded and warm, and neither scheme has seen the text.
"""

import argparse
import itertools
import resource
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks.genres import read_genres
from jaxwm.evaluation.meters import SMALL_NLI
from jaxwm.nets.masked_lm import load_masked_lm
from jaxwm.schemes.baselines.loading import load_cals
from jaxwm.schemes.interface import Scheme
from jaxwm.schemes.keyed.lexicon import default_lexicon
from jaxwm.schemes.keyed.reading import read_slots
from jaxwm.schemes.keyed.scheme import KeyedScheme
from jaxwm.schemes.sentences import split_sentences

_WARM_UP = "The town has a large harbour."
_CALS_SIZES = ((5, 8), (32, 120))  # As in the small study, and as published.
_MARKED_WORDS, _READ_WORDS = 1000, 100_000


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def opening(text: str, words: int) -> str:
    """The fewest leading sentences that have so many words."""
    kept, sentences = "", iter(split_sentences(text))
    while len(kept.split()) < words and (sentence := next(sentences, "")):
        kept += sentence
    return kept


def marking(scheme: Scheme, texts: list[str]) -> float:
    """Seconds a word, with every place that the scheme finds put to use."""
    messages = [(0, 1) * len(text) for text in texts]
    return seconds(lambda: scheme.embed(texts, messages)) / sum(len(t.split()) for t in texts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, help="a .txt for each genre, a paragraph a line")
    parser.add_argument("--cals-words", type=int, default=30)
    args = parser.parse_args()
    genres = read_genres(args.folder, "first", _READ_WORDS).values()
    texts = [opening(text, _MARKED_WORDS // len(genres)) for text in genres]
    start_up = seconds(lambda: marking(KeyedScheme(), [_WARM_UP]))
    keyed = marking(KeyedScheme(), texts)
    memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print(f"Keyed marking: {1 / keyed:.0f} words/s, after {start_up:.0f} s to load and compile")
    print(f"Peak memory so far: {memory:.1f} GB")

    words = itertools.cycle(" ".join(genres).split())
    book = " ".join(itertools.islice(words, _READ_WORDS))
    reading = seconds(lambda: read_slots(book, default_lexicon()))
    ratio = reading / (keyed * _MARKED_WORDS)
    print(
        f"Reading {_READ_WORDS:,} words: {reading:.2f} s, {ratio:.2f} of marking 1,000", flush=True
    )

    short = [opening(texts[0], args.cals_words)]
    print(f"On the first {len(short[0].split())} words:")
    keyed = marking(KeyedScheme(), short)
    for judged, window in _CALS_SIZES:
        cals = load_cals(load_masked_lm("google-bert/bert-base-cased"), SMALL_NLI, judged, window)
        marking(cals, [_WARM_UP])
        slow = marking(cals, short)
        size = f"{judged} candidates, window {window}"
        print(f"CALS ({size}): {1 / slow:.2f} words/s, keyed is {slow / keyed:.0f}x", flush=True)


if __name__ == "__main__":
    main()

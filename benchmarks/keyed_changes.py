"""Prints a seeded random sample of the keyed scheme's changes in context, for labelling.

    python benchmarks/keyed_changes.py news.txt novel.txt essays.txt --half second --count 300

Each file is a genre, with a paragraph or an article a line, and gives an equal share of the
sample. Passages are drawn at random and marked under a random key, so every change that a reader
could meet is equally likely to be printed.
"""

import argparse
import random
import sys
from collections.abc import Iterator
from pathlib import Path

from jaxwm.evidence.targets import Targets
from jaxwm.schemes.keyed.choices import DEFAULT_MODEL, Judge, find_choices
from jaxwm.schemes.keyed.lexicon import default_lexicon
from jaxwm.text.documents import read_document
from jaxwm.text.prose import Edit, Prose

_PASSAGE_WORDS = 300
_KEPT_SHARE = 0.5  # Of a passage's changes, so that the sample spreads over more passages.
_CONTEXT = 130


def passages(path: Path, half: str) -> list[str]:
    """One half of a file's lines, or all, joined into passages of some hundreds of words."""
    lines = [line for line in read_document(path).prose.text.splitlines() if line.strip()]
    middle = len(lines) // 2
    joined = [""]
    for line in {"first": lines[:middle], "second": lines[middle:], "all": lines}[half]:
        if len(joined[-1].split()) >= _PASSAGE_WORDS:
            joined.append("")
        joined[-1] += line + "\n\n"
    return joined


def changes(text: str, key: bytes, dialogue: bool, model: str | Judge) -> Iterator[Edit]:
    targets = Targets(key, [1])
    for choice in find_choices(Prose(text), default_lexicon(), dialogue=dialogue, model=model):
        target = int(targets.best(choice.slot.identity, choice.members)[0])
        if target in choice.edits:
            yield choice.edits[target]


def in_context(text: str, edit: Edit) -> str:
    left = text[max(0, edit.start - _CONTEXT) : edit.start]
    change = f"[{text[edit.start : edit.end]} -> {edit.replacement}]"
    return " ".join(f"{left}{change}{text[edit.end : edit.end + _CONTEXT]}".split())


def sample(
    texts: list[str], count: int, rng: random.Random, dialogue: bool, model: str | Judge
) -> list[str]:
    key, found = rng.randbytes(32), list[str]()
    for text in rng.sample(texts, len(texts)):
        edits = changes(text, key, dialogue, model)
        found += [in_context(text, edit) for edit in edits if rng.random() < _KEPT_SHARE]
        if len(found) >= count:
            break
    return rng.sample(found, min(count, len(found)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--half", choices=("first", "second", "all"), required=True)
    parser.add_argument("--count", type=int, default=300)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--dialogue", action="store_true", help="mark quotations too")
    parser.add_argument("--model", default=DEFAULT_MODEL)
    args = parser.parse_args()
    rng, share, number = random.Random(args.seed), -(-args.count // len(args.files)), 0
    for path in args.files:
        lines = sample(passages(path, args.half), share, rng, args.dialogue, args.model)
        if len(lines) < share:
            print(f"{path} gave only {len(lines)} of {share} changes.", file=sys.stderr)
        for line in lines:
            number += 1
            print(number, path.stem, line, sep="\t", flush=True)


if __name__ == "__main__":
    main()

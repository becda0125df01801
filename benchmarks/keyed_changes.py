"""Draws a seeded random sample of the keyed scheme's changes for labelling, and tallies labels.

    python -m benchmarks.keyed_changes draw FOLDER --count 300 > changes.tsv
    python -m benchmarks.keyed_changes tally changes.tsv

Each genre is marked under a random key and gives an equal share of the sample, in which each of
its changes is as likely as any other. A reader fills the `label` column with fine, awkward (a
copy editor would change it back) or wrong (it breaks meaning or grammar).
"""

import argparse
import csv
import random
import sys
from collections import Counter, defaultdict
from pathlib import Path

from scipy import stats

from benchmarks.genres import CachedJudge, genre_options, read_genres
from jaxwm.evidence.targets import Targets
from jaxwm.schemes.keyed.choices import Judge, find_choices
from jaxwm.schemes.keyed.lexicon import default_lexicon
from jaxwm.text.documents import text_document
from jaxwm.text.prose import Edit

LABELS = ("fine", "awkward", "wrong")
_CONTEXT = 160  # Characters on each side of a change.


def changes(text: str, key: bytes, dialogue: bool, model: Judge, bold: bool = False) -> list[str]:
    """Every change that marking makes, each alone in its context."""
    prose, targets, found = text_document(text).prose, Targets(key, [1]), []
    for choice in find_choices(prose, default_lexicon(bold), dialogue=dialogue, model=model):
        target = int(targets.best(choice.slot.identity, choice.members)[0])
        if target in choice.edits:
            found.append(in_context(prose.text, choice.edits[target]))
    return found


def in_context(text: str, edit: Edit) -> str:
    left = text[max(0, edit.start - _CONTEXT) : edit.start].partition(" ")[2]
    right = text[edit.end : edit.end + _CONTEXT].rpartition(" ")[0]
    change = f"[{text[edit.start : edit.end]} -> {edit.replacement}]"
    return " ".join(f"… {left}{change}{right} …".split())


def draw(args: argparse.Namespace) -> None:
    rng, genres = random.Random(args.seed), read_genres(args.folder, args.half, args.words)
    share, rows = -(-args.count // len(genres)), []
    for genre, text in genres.items():
        found = changes(text, rng.randbytes(32), args.dialogue, CachedJudge(), args.bold)
        print(f"{genre}: {len(found)} changes in {len(text.split())} words", file=sys.stderr)
        rows += [(genre, change) for change in rng.sample(found, min(share, len(found)))]
    print("number\tgenre\tchange\tlabel")
    for number, (genre, change) in enumerate(rows, 1):
        print(number, genre, change, "", sep="\t")


def tally(args: argparse.Namespace) -> None:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    with args.file.open(encoding="utf-8-sig", newline="") as file:
        for line, row in enumerate(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE), 2):
            label = (row.get("label") or "").strip().lower()
            if label not in LABELS or not row.get("genre"):
                raise SystemExit(f"Line {line} needs a genre and a label: {', '.join(LABELS)}.")
            counts[row["genre"]][label] += 1
    if not counts:
        raise SystemExit(f"{args.file} lists no changes.")
    print(f"| Genre | Changes | {' | '.join(map(str.title, LABELS))} |\n{'|---' * 5}|")
    for genre, count in [*counts.items(), ("all", sum(counts.values(), Counter[str]()))]:
        shares = (_share(count[label], count.total()) for label in LABELS)
        print(f"| {genre} | {count.total()} | {' | '.join(shares)} |")


def _share(part: int, whole: int) -> str:
    low, high = stats.binomtest(part, whole).proportion_ci(method="wilson")
    return f"{part / whole:.1%} ({low:.1%} to {high:.1%})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    commands = parser.add_subparsers(required=True)
    drawing = commands.add_parser("draw", help="print a sample to label")
    genre_options(drawing)
    drawing.add_argument("--count", type=int, default=300)
    drawing.add_argument("--seed", type=int, default=0)
    drawing.add_argument("--dialogue", action="store_true", help="mark quotations too")
    drawing.set_defaults(run=draw)
    tallying = commands.add_parser("tally", help="print each label's share, with a 95%% interval")
    tallying.add_argument("file", type=Path)
    tallying.set_defaults(run=tally)
    args = parser.parse_args()
    args.run(args)


if __name__ == "__main__":
    main()

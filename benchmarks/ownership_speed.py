"""The speed of keyed verification and of the command, as ratios measured in one run.

    python -m benchmarks.ownership_speed FOLDER

Every function in `BENCHMARKS` takes a folder of .txt files with 100,000 words or more in all, and
returns rows. Only `against_marking` loads a model; the others mark with a judge that passes a
third of all swaps, so that they time everything else.
"""

import argparse
import contextlib
import itertools
import math
import subprocess
import sys
import tempfile
import time
import zlib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from tabulate import tabulate

import jaxwm
from jaxwm.schemes.keyed.choices import Gap
from jaxwm.text.documents import open_document


class Ratio(NamedTuple):
    """The target is met if `seconds` is at most `limit` times `against_seconds`."""

    work: str
    seconds: float
    against: str
    against_seconds: float
    limit: float

    @property
    def ratio(self) -> float:
        return self.seconds / self.against_seconds


def against_marking(folder: Path) -> list[Ratio]:
    with _home() as home:
        book = home.mark(_words(folder, 100_000), "owner", model=_quick_judge).text
        home.warm_up()
        page = _words(folder, 1000)
        marking = _seconds(lambda: home.mark(page, "owner", store=False, allow_short=True), 2)
        stored = _seconds(lambda: home.verify(book), 2)
    return [Ratio("verify 100,000 words", stored, "mark 1,000 words", marking, 1)]


def owners(folder: Path) -> list[Ratio]:
    with _home() as home:
        verify = _command(home, "verify", _marked_file(home, folder))
        one = _seconds(verify)
        home.register(*(f"owner {number}" for number in range(99_999)))
        return [Ratio("`verify`, 100,000 owners", _seconds(verify), "one owner", one, 5)]


def text_growth(folder: Path) -> list[Ratio]:
    def times(words: int) -> tuple[float, float]:
        with _home() as home:
            text, start = _words(folder, words), time.perf_counter()
            marked = home.mark(text, "owner", model=_quick_judge).text
            return time.perf_counter() - start, _seconds(lambda: home.verify(marked), 2)

    times(2000)
    pairs = zip(("mark (less the model)", "verify"), times(100_000), times(10_000), strict=True)
    return [Ratio(f"{verb} 100,000 words", a, "10,000 words", b, 12) for verb, a, b in pairs]


def originals_growth(folder: Path) -> list[Ratio]:
    words = _words(folder, 62_000).split(" ")[2000:]
    others = (" ".join(words[start : start + 200]) for start in range(0, len(words), 200))
    with _home() as home:
        marked, times = _marked_file(home, folder), []
        for count in (19, 180):
            for text in itertools.islice(others, count):
                home.mark(text, "owner", model=_quick_judge, allow_short=True)
            times.append(_seconds(lambda: home.verify(marked)))
    return [Ratio("verify among 200 originals", times[1], "20 originals", times[0], 12)]


def start_up(folder: Path) -> list[Ratio]:
    jax = _seconds(lambda: subprocess.run([sys.executable, "-c", "import jax"], check=True))
    with _home() as home:
        commands = ["--help"], ["register", "another"], ["verify", _marked_file(home, folder)]
        times = [(words[0], _seconds(_command(home, *words))) for words in commands]
    return [Ratio(f"`jaxwm {name}`", each, "`import jax`", jax, 1) for name, each in times]


BENCHMARKS = (against_marking, owners, text_growth, originals_growth, start_up)


def _quick_judge(gaps: Sequence[Gap]) -> list[list[float]]:
    def score(gap: Gap, filler: str) -> float:
        return -math.inf if zlib.crc32((gap.left + filler).encode()) % 3 else 0.0

    return [[0.0, *(score(gap, filler) for filler in gap.fillers[1:])] for gap in gaps]


@contextlib.contextmanager
def _home() -> Iterator[jaxwm.Home]:
    with tempfile.TemporaryDirectory() as folder, jaxwm.init(folder) as home:
        home.register("owner")
        yield home


def _words(folder: Path, count: int) -> str:
    text = "\n".join(open_document(path).prose.text for path in sorted(folder.glob("*.txt")))
    if len(words := text.split(" ")) < count:
        raise SystemExit(f"The .txt files in {folder} need {count:,} words in all.")
    return " ".join(words[:count]).replace("\n", "\n\n")


def _marked_file(home: jaxwm.Home, folder: Path) -> Path:
    output = home.folder / "marked.txt"
    home.mark(_words(folder, 2000), "owner", output, model=_quick_judge)
    return output


def _command(home: jaxwm.Home, *words: str | Path) -> Callable[[], object]:
    line = [sys.executable, "-m", "jaxwm", "--home", home.folder, *words]
    return lambda: subprocess.run(line, check=True, capture_output=True)


def _seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The best of a few runs, so the first is a warm-up."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", choices=[each.__name__ for each in BENCHMARKS], action="append")
    args = parser.parse_args()
    chosen = [each for each in BENCHMARKS if not args.only or each.__name__ in args.only]
    rows = [(*row[:4], row.ratio, row.limit) for each in chosen for row in each(args.folder)]
    print(tabulate(rows, ["Work", "s", "Against", "s", "Ratio", "Limit"], "github", floatfmt=".2f"))


if __name__ == "__main__":
    main()

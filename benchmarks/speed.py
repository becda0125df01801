"""Every speed benchmark, each in its own process.

python -m benchmarks.speed CORPUS TEXTS [--batch N]
"""

import argparse
import subprocess
import sys


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", help="a folder of WikiText-2, or any text to train on")
    parser.add_argument("texts", help="a folder of .txt files with 100,000 words of prose in all")
    parser.add_argument("--batch", default="0", help="in place of each recipe's")
    args = parser.parse_args()
    commands = [
        ["benchmarks.training_speed", args.corpus, "--batch", args.batch],
        ["benchmarks.corpus_growth", args.corpus],
        ["benchmarks.keyed_speed", args.texts],
        ["benchmarks.ownership_speed", args.texts],
    ]
    sys.exit(max(subprocess.call([sys.executable, "-m", *command]) for command in commands))


if __name__ == "__main__":
    main()

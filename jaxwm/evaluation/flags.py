"""The flags that `launch/evaluate.py` and `launch/attack.py` share, and their common ending."""

import re
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from absl import flags

from jaxwm.errors import JaxwmError
from jaxwm.evaluation.published import LENGTHS

if TYPE_CHECKING:
    from jaxwm.game.run import Run
    from jaxwm.schemes.interface import BatchAttack

WORKDIR = flags.DEFINE_string("workdir", None, "The run's folder. By default, the newest in runs/.")
DATA = flags.DEFINE_string("data", "", "A text file or folder to measure on.")
SPLIT = flags.DEFINE_enum("split", "test", ["test", "valid"], "Use valid while tuning.")
TOKENS = flags.DEFINE_list("lengths", list(map(str, LENGTHS)), "Tokens per text, for each rate.")
TEXTS = flags.DEFINE_integer("texts", 1000, "Texts per rate; 0 for all.", lower_bound=0)
SEED = flags.DEFINE_integer("seed", 0, "Draws the messages and the attacks.", lower_bound=0)
SBERT = flags.DEFINE_string("sbert", None, "A sentence-transformers model, or '' for none.")
NLI = flags.DEFINE_string("nli", None, "An entailment model, to measure entailment too.")
OUT = flags.DEFINE_string("out", None, "The result file. By default, in the run's results/.")
flags.register_validator(
    "lengths",
    lambda lengths: lengths and all(n.isdecimal() and 0 < int(n) <= 1024 for n in lengths),
    "--lengths takes numbers from 1 to 1024",
)


def result_name(name: str, data: str, split: str) -> str:
    """The run's own corpus and the test split go without saying. Scripts rely on these names."""
    texts = Path(data).stem or ("" if split == "test" else split)
    return re.sub(r"[^\w.-]", "_", f"{name}-{texts}" if texts else name) + ".json"


def report(
    name: str,
    attacks: Callable[["Run"], Mapping[str, "BatchAttack"]],
    forgery: bool = False,
    **facts: object,
) -> None:
    """Measures the chosen run under the attacks, prints the result, and writes it with `facts`."""
    from jaxwm.evaluation.meters import SMALL_SBERT, Meters
    from jaxwm.evaluation.runs import Evaluation, Sample, describe
    from jaxwm.game.run import Run, newest_run, write_json

    folder = WORKDIR.value or newest_run()
    run = Run.open(folder)
    print(f"Using the run in '{folder}'.", file=sys.stderr)
    out = Path(OUT.value or Path(folder) / "results" / result_name(name, DATA.value, SPLIT.value))
    if out.is_dir():
        raise JaxwmError(f"--out needs a file name, and '{out}' is a folder.")
    out.parent.mkdir(parents=True, exist_ok=True)
    sample = Sample(DATA.value, SPLIT.value, list(map(int, TOKENS.value)), TEXTS.value, SEED.value)
    meters = Meters(SMALL_SBERT if SBERT.value is None else SBERT.value, NLI.value)
    evaluation = Evaluation(run, sample, meters)
    result = evaluation.result(attacks(run), forgery) | facts
    write_json(out, result)
    print(evaluation.example(), describe(result, out), sep="\n\n")

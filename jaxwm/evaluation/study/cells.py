"""Markdown cells and tables: each figure with its interval, its sample and the paper's figure."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from jaxwm.evaluation.display import TITLES, format_estimate, format_number
from jaxwm.evaluation.intervals import Estimate
from jaxwm.evaluation.published import published
from jaxwm.evaluation.study.results import Pick, Results
from jaxwm.evaluation.study.variants import LEARNED, title

NOT_RUN = "not run"


def cell(estimate: Estimate | None, paper: float | None = None, unit: str = "") -> str:
    """Such as "0.702 [0.680, 0.724] n=400; paper 0.714"."""
    text = NOT_RUN if estimate is None else format_estimate(estimate)
    if estimate is not None and estimate.value is not None:
        text += f" n={estimate.n}{unit}"
    return text if paper is None else f"{text}; paper {format_number(paper)}"


def markdown(headers: Sequence[str], body: Iterable[Sequence[str]]) -> str:
    lines = [headers, ["-"] * len(headers), *body]
    return "\n".join(f"| {' | '.join(map(escape, line))} |" for line in lines)


def escape(text: str) -> str:
    """A user's file and function names stay text."""
    return re.sub(r"([\\|*_<`]|\](?=\())", r"\\\1", " ".join(text.split()))


@dataclass(frozen=True)
class Table:
    """A line for each pick, and a column for each key."""

    results: Results
    picks: Sequence[Pick]
    keys: Sequence[str]

    def __str__(self) -> str:
        labels = {"scheme": [title(pick.scheme) for pick in self.picks]}
        for name, values in {
            "text": [pick.data for pick in self.picks],
            "attack": [pick.attack for pick in self.picks],
            "tokens": [str(p.length) if p.scheme in LEARNED else "" for p in self.picks],
        }.items():
            if len(set(values) - {""}) > 1 or (name == "text" and any(values)):
                labels[name] = values
        cells = [[self._cell(pick, key) for key in self.keys] for pick in self.picks]
        body = [[*names, *line] for *names, line in zip(*labels.values(), cells, strict=True)]
        return markdown([*labels, *(TITLES[key] for key in self.keys)], body)

    def _cell(self, pick: Pick, key: str) -> str:
        printed = key.removeprefix("paper_")
        paper = None if pick.data else published(pick.scheme, pick.attack, printed, pick.length)
        if key != printed:
            return "" if paper is None else format_number(paper)
        # Each SBERT model has its own scale, so the paper's figure has a column of its own.
        return cell(self.results.estimate(pick, key), None if "sbert" in key else paper)

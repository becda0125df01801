"""Rows of results as tables for people."""

from collections.abc import Mapping, Sequence
from typing import Any

from tabulate import tabulate

from jaxwm.evaluation.intervals import Estimate

TITLES = {
    "bpt": "bits/token",
    "bits_per_content_word": "bits/content word",
    "bit_accuracy": "bit accuracy",
    "verification_rate": "verified",
    "false_alarm_rate": "false alarms",
    "false_alarm_rate_unrelated": "false alarms, unrelated",
    "changed_share": "changed",
    "attack_changed_share": "attack changed",
    "meteor": "METEOR",
    "meteor_drop": "METEOR drop",
    "sbert_distance": "SBERT distance",
    "sbert_increase": "SBERT increase",
    "paper_sbert_increase": "the paper's SBERT increase",
    "entailment_forward": "original entails it",
    "entailment_backward": "it entails original",
    "negation_changed": "negation changed",
    "number_changed": "number changed",
    "name_changed": "name changed",
    "control_original": "unmarked original",
    "control_unrelated": "unrelated text",
    "patterns": "patterns",
    "pattern_occurrences": "occurrences",
    "occurrences_per_pattern": "occurrences per pattern",
}

_COLUMNS = (
    "bpt",
    "bit_accuracy",
    "verification_rate",
    "false_alarm_rate",
    "changed_share",
    "attack_changed_share",
    "meteor",
    "sbert_distance",
    "entailment_forward",
    "entailment_backward",
)
_WITH_INTERVAL = ("bit_accuracy", "verification_rate")


def format_rows(rows: Sequence[Mapping[str, Any]]) -> str:
    """A table for a terminal, less the columns that no row measured. Brackets are 95% intervals."""
    keys = [key for key in _COLUMNS if any(row.get(key) is not None for row in rows)]
    body = [[row["attack"], row["sample_size"], *(_cell(row, k) for k in keys)] for row in rows]
    headers = ["attack", "texts", *(TITLES.get(key, key).replace(" ", "\n", 1) for key in keys)]
    return tabulate(body, headers, disable_numparse=True)


def format_estimate(estimate: Estimate) -> str:
    """Such as "0.714 [0.701, 0.727]"."""
    if estimate.value is None:
        return "not measured"
    if estimate.interval is None:
        return format_number(estimate.value)
    return "{} [{}, {}]".format(*map(format_number, (estimate.value, *estimate.interval)))


def format_number(value: float) -> str:
    """Three decimals, or none for a count."""
    return f"{value:,.0f}" if isinstance(value, int) or abs(value) >= 100 else f"{value:z.3f}"


def _cell(row: Mapping[str, Any], key: str) -> str:
    estimate = Estimate.from_row(dict(row), key)
    return format_estimate(estimate if key in _WITH_INTERVAL else Estimate(estimate.value))

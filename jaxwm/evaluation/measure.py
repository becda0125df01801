"""Marks texts, attacks them and reads them back, for any scheme and any attack."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from jaxwm.errors import JaxwmError
from jaxwm.evaluation import bits, changes
from jaxwm.evaluation.intervals import Estimate, as_row, mean, ratio
from jaxwm.evaluation.meters import Meters
from jaxwm.schemes.interface import BatchAttack, Bits, Marked, Scheme

Row = dict[str, Any]
Tokenize = Callable[[str], list[str]]

_FEWEST_BITS_OFFERED = 64


def measure(
    scheme: Scheme,
    texts: Sequence[str],
    attacks: Mapping[str, BatchAttack],
    *,
    tokenize: Tokenize = changes.words,
    meters: Meters | None = None,
    seed: int = 0,
) -> list[Row]:
    """One row for the marked texts, whose `attack` is "none", then one for each attack.

    Each text is offered its own random message, of a bit per token or more. Attacks see the
    marked texts alone. Rates are per token of `tokenize`. docs/study.md lists a row's keys.
    """
    if isinstance(texts, str) or not len(texts):
        raise JaxwmError("There is nothing to measure: give a list of one or more texts.")
    if "none" in attacks:
        raise JaxwmError("No attack may be named 'none', which is the row of unattacked text.")
    trial = _Trial(scheme, list(texts), tokenize, meters or Meters(), seed)
    rows = [trial.row("none", trial.published)]
    for name, attack in attacks.items():
        attacked = _one_each(f"The attack '{name}'", attack(list(trial.published)), texts, str)
        rows.append(trial.row(name, attacked))
    return rows


def random_messages(lengths: Sequence[int], seed: int) -> list[Bits]:
    """A message for each text of so many tokens, longer than any scheme can carry."""
    rng = np.random.default_rng(seed)
    return [tuple(rng.integers(2, size=max(n, _FEWEST_BITS_OFFERED)).tolist()) for n in lengths]


class _Trial:
    """One marking of the texts, and what every row shares."""

    def __init__(
        self, scheme: Scheme, texts: list[str], tokenize: Tokenize, meters: Meters, seed: int
    ) -> None:
        meters.load()
        self.scheme, self.originals, self.tokenize, self.meters = scheme, texts, tokenize, meters
        tokens = [tokenize(text) for text in texts]
        lengths = [len(each) for each in tokens]
        embedded = scheme.embed(texts, random_messages(lengths, seed))
        marked = _one_each("The scheme's embed", embedded, texts, Marked)
        self.published = [each.text for each in marked]
        self.sent = [each.bits for each in marked]
        self.side_info = [each.side_info for each in marked]
        self.tokens = [tokenize(text) for text in self.published]
        self.scores = meters.read(texts, self.published)
        self.shared = {
            "bpt": ratio([len(each) for each in self.sent], lengths),
            "changed_share": changes.changed_share(tokens, self.tokens),
            **changes.pattern_counts(tokens, self.tokens),
            **self._controls(),
        }

    def row(self, name: str, texts: list[str]) -> Row:
        read = self._extract(texts)
        tokens = [self.tokenize(text) for text in texts]
        estimates = {
            "bit_accuracy": bits.bit_accuracy(self.sent, read),
            "verification_rate": bits.verification_rate(self.sent, read),
            "attack_changed_share": changes.changed_share(self.tokens, tokens),
            **self._meaning(texts),
            **changes.fact_changes(self.originals, texts),
            **self.shared,
        }
        return {
            "attack": name,
            "sample_size": len(texts),
            "bits": sum(map(len, self.sent)),
            "accuracy_per_bit": bits.accuracy_per_bit(self.sent, read),
            **as_row(estimates),
        }

    def _meaning(self, texts: list[str]) -> dict[str, Estimate]:
        before = self.scores
        after = before if texts == self.published else self.meters.read(self.originals, texts)
        return {
            **{key: mean(scores) for key, scores in after.items()},
            "meteor_drop": mean(before["meteor"] - after["meteor"]),
            "sbert_increase": mean(after["sbert_distance"] - before["sbert_distance"]),
        }

    def _controls(self) -> dict[str, Estimate]:
        """Reads text that was never marked, with the true K. Anything above chance is a leak."""
        half = len(self.originals) // 2
        unmarked = self._extract(self.originals)
        others = self._extract(self.originals[half:] + self.originals[:half]) if half else [()]
        return {
            "control_original": bits.bit_agreement(self.sent, unmarked),
            "control_unrelated": bits.bit_agreement(self.sent, others),
            "false_alarm_rate": bits.verification_rate(self.sent, unmarked),
            "false_alarm_rate_unrelated": bits.verification_rate(self.sent, others),
        }

    def _extract(self, texts: list[str]) -> list[Bits]:
        read = self.scheme.extract(texts, self.side_info)
        return _one_each("The scheme's extract", [tuple(each) for each in read], texts, tuple)


def _one_each(source: str, results: Any, texts: Sequence[str], kind: type) -> list[Any]:
    if not isinstance(results, list | tuple) or len(results) != len(texts):
        raise JaxwmError(f"{source} must return a list with one entry per text ({len(texts)}).")
    for result in results:
        if not isinstance(result, kind):
            raise JaxwmError(f"{source} returned {type(result).__name__}, not {kind.__name__}.")
    return list(results)

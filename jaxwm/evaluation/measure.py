"""Marks texts, attacks them and reads them back, for any scheme and any attack."""

import functools
import itertools
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from jaxwm.attacks.forgery import forger
from jaxwm.errors import JaxwmError
from jaxwm.evaluation import bits, changes
from jaxwm.evaluation.intervals import Estimate, as_row, mean, ratio
from jaxwm.evaluation.meters import Meters
from jaxwm.schemes.interface import BatchAttack, Bits, Marked, Scheme

Row = dict[str, Any]
Tokenize = Callable[[str], list[str]]

_FEWEST_BITS_OFFERED = 64
_FORGED_MESSAGES = 5


def measure(
    scheme: Scheme,
    texts: Sequence[str],
    attacks: Mapping[str, BatchAttack],
    *,
    tokenize: Tokenize = changes.words,
    meters: Meters | None = None,
    seed: int = 0,
    controls: bool = True,
) -> list[Row]:
    """One row for the marked texts, whose `attack` is "none", then one for each attack.

    Each text is offered its own random message, of a bit per token or more. Attacks see the
    marked texts alone. Rates are per token of `tokenize`. docs/study.md lists a row's keys.
    The `controls` cost two more readings of the texts.
    """
    if isinstance(texts, str) or not len(texts):
        raise JaxwmError("There is nothing to measure: give a list of one or more texts.")
    if "none" in attacks:
        raise JaxwmError("No attack may be named 'none', which is the row of unattacked text.")
    trial = _Trial(scheme, list(texts), tokenize, meters or Meters(), seed, controls=controls)
    rows = [trial.row("none", trial.published)]
    for name, attack in attacks.items():
        attacked = _one_each(f"The attack '{name}'", attack(list(trial.published)), texts, str)
        rows.append(trial.row(name, attacked))
    return rows


def measure_forgery(
    scheme: Scheme,
    texts: Sequence[str],
    *,
    tokenize: Tokenize = changes.words,
    meters: Meters | None = None,
    seed: int = 0,
) -> Row:
    """The row of texts that the owner never marked, after a forger has edited them.

    For each of five messages, the forger sees half of `texts` before and after marking. The other
    half take turns among the messages, so each test of 20 bits spans them all. The verifier uses
    the K that marking the text would have given. Here a high accuracy is the attacker's success,
    and the controls give the figures without forgery.
    """
    known, texts = texts[1::2], texts[::2]
    if not known:
        raise JaxwmError("Forgery needs two or more texts: some to learn from and some to forge.")
    longest = max(len(tokenize(text)) for text in [*known, *texts])
    messages = random_messages([longest] * _FORGED_MESSAGES, seed)
    forged = list(texts)
    for n, message in enumerate(messages):
        marked = [each.text for each in scheme.embed(known, [message] * len(known))]
        forged[n::_FORGED_MESSAGES] = forger(known, marked)(texts[n::_FORGED_MESSAGES])
    trial = _Trial(scheme, list(texts), tokenize, meters or Meters(), seed, messages)
    return trial.row("forgery", forged, starts_from=trial.originals)


def random_messages(lengths: Sequence[int], seed: int) -> list[Bits]:
    """A message for each text of so many tokens, longer than any scheme can carry."""
    rng = np.random.default_rng(seed)
    return [tuple(rng.integers(2, size=max(n, _FEWEST_BITS_OFFERED)).tolist()) for n in lengths]


class _Trial:
    """One marking of the texts, and what every row shares."""

    def __init__(
        self,
        scheme: Scheme,
        texts: list[str],
        tokenize: Tokenize,
        meters: Meters,
        seed: int,
        messages: Sequence[Bits] = (),
        controls: bool = True,
    ) -> None:
        meters.load()
        tokenize = functools.cache(tokenize)
        self.scheme, self.originals, self.tokenize, self.meters = scheme, texts, tokenize, meters
        tokens = [tokenize(text) for text in texts]
        lengths = [len(each) for each in tokens]
        offered = itertools.cycle(messages or random_messages(lengths, seed))
        embedded = scheme.embed(texts, [next(offered) for _ in texts])
        marked = _one_each("The scheme's embed", embedded, texts, Marked)
        self.published = [each.text for each in marked]
        self.sent = [each.bits for each in marked]
        self.side_info = [each.side_info for each in marked]
        self.scores = meters.read(texts, self.published)
        written, carried = [tokenize(t) for t in self.published], [len(b) for b in self.sent]
        self.shared = {
            "bpt": ratio(carried, lengths),
            "bits_per_content_word": ratio(carried, [changes.content_words(t) for t in texts]),
            "changed_share": changes.changed_share(tokens, written),
            **changes.pattern_counts(tokens, written),
            **(self._controls() if controls else {}),
        }

    def row(self, name: str, texts: list[str], starts_from: list[str] | None = None) -> Row:
        read, given = self._extract(texts), starts_from or self.published
        before, after = (list(map(self.tokenize, each)) for each in (given, texts))
        estimates = {
            "bit_accuracy": bits.bit_accuracy(self.sent, read),
            "verification_rate": bits.verification_rate(self.sent, read),
            "attack_changed_share": changes.changed_share(before, after),
            **self._meaning(given, texts),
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

    def _meaning(self, given: list[str], texts: list[str]) -> dict[str, Estimate]:
        before, after = (
            self.scores if each == self.published else self.meters.read(self.originals, each)
            for each in (given, texts)
        )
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

"""CALS and IF with their models. With `memo`, a file, no question is put to a model twice."""

from pathlib import Path

from jaxwm.nets.masked_lm import MaskedLM
from jaxwm.schemes.baselines.anchors import Anchors
from jaxwm.schemes.baselines.cals import Cals, Substitutes
from jaxwm.schemes.baselines.infill import BertInfill
from jaxwm.schemes.baselines.invariant import InvariantFeatures
from jaxwm.schemes.baselines.memo import remembered
from jaxwm.schemes.entailment import load_entailment


def load_cals(lm: MaskedLM, nli: str, judged: int, window: int, memo: Path | None = None) -> Cals:
    """The published scheme has roberta-large-mnli judge 32 words, after the whole sentence."""
    substitutes = Substitutes(BertInfill(lm), load_entailment(nli), judged=judged)
    return Cals(remembered(substitutes, memo), window)


def load_if(lm: MaskedLM, kind: str, most_gaps: int, memo: Path | None = None) -> InvariantFeatures:
    """`kind` names the anchors. The published scheme has up to 7 gaps, so 4 ** 7 fillings."""
    anchors = Anchors(kind, most_gaps)
    # Sentences and frames share the file: one is a string, the other a list.
    return InvariantFeatures(remembered(anchors, memo), remembered(BertInfill(lm), memo))

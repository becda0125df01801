"""Attacks that need no training, by name, and a user's own."""

import pkgutil
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from jaxwm.attacks.edits import EDITS, WordEdits
from jaxwm.attacks.exchange import importer
from jaxwm.attacks.lexicon import MODES, LexiconAttack
from jaxwm.attacks.paraphrase import PARAPHRASER, paraphraser
from jaxwm.errors import JaxwmError
from jaxwm.schemes.interface import Attack, BatchAttack

LEXICON = tuple(f"lexicon-{mode}" for mode in MODES)
NAMES = ("identity", *EDITS, "paraphrase", *LEXICON)


def named_attack(
    name: str, *, rate: float = 0.05, model: str = PARAPHRASER, seed: int = 0
) -> BatchAttack:
    """One of `NAMES`, an edited FILE.jsonl, or a text-to-text MODULE:FUNCTION.

    `rate` is for the word edits, and `model` for the paraphrase.
    """
    if name == "identity":
        return list
    if name in EDITS:
        return WordEdits(name, rate, seed)
    if name == "paraphrase":
        return paraphraser(model, seed)
    if name in LEXICON:
        return LexiconAttack(MODES[LEXICON.index(name)], seed=seed)
    if name.endswith(".jsonl"):
        return importer(name)
    if ":" in name:
        return each_text(load_callable(name), name)
    raise JaxwmError(
        f"Unknown attack '{name}'. Those that need no training are {', '.join(NAMES)}, "
        "MODULE:FUNCTION and an edited FILE.jsonl."
    )


def each_text(attack: Attack, name: str = "attack") -> BatchAttack:
    """Applies a text-to-text function to many texts."""

    def apply(texts: Sequence[str]) -> list[str]:
        results = []
        for text in texts:
            try:
                results.append(attack(text))
            except Exception as error:
                raise JaxwmError(f"'{name}' raised {error!r} on {text[:60]!r}.") from error
        return results

    return apply


def load_callable(reference: str) -> Any:
    """Imports MODULE:NAME from the installed packages or the current folder."""
    if (folder := str(Path.cwd())) not in sys.path:
        sys.path.append(folder)
    try:
        found = pkgutil.resolve_name(reference)
    except Exception as error:  # Importing runs the user's code, which may raise anything.
        raise JaxwmError(f"Cannot load '{reference}' as MODULE:NAME: {error}.") from error
    if not callable(found):
        raise JaxwmError(f"'{reference}' is {type(found).__name__}, not a function or a class.")
    return found

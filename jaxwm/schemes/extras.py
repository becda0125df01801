"""Libraries that only some features need."""

import importlib
import importlib.util
from types import ModuleType

from jaxwm.errors import JaxwmError

_EXTRAS = {
    "matplotlib": "metrics",
    "sentence_transformers": "metrics",
    "torch": "metrics",
    "spacy": "baselines",
    "yake": "baselines",
}


def missing(*modules: str) -> str | None:
    """What to install if one of `modules` is absent. It imports nothing."""
    for module in modules:
        if importlib.util.find_spec(module) is None:
            return f'needs {module}: in the project\'s folder, pip install ".[{_EXTRAS[module]}]"'
    return None


def require(module: str, feature: str) -> ModuleType:
    """Imports `module`, or says which extra `feature` needs."""
    if advice := missing(module):
        raise JaxwmError(f"{feature} {advice}")
    return importlib.import_module(module)


def fast_precision() -> dict[str, str]:
    """Arguments that load a PyTorch model in the precision that this machine runs fastest."""
    from jaxwm.nets.hardware import fast_dtype

    return {"dtype": fast_dtype().__name__}

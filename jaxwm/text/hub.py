"""Tokenizers, configs and weight files, by hub name or from a folder."""

import contextlib
import functools
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from jaxwm.errors import JaxwmError

os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
os.environ.setdefault("HF_HUB_VERBOSITY", "error")

# The `Auto` classes and the config classes of transformers import PyTorch wherever it is installed.
_TOKENIZERS = {"bert": "BertTokenizer", "roberta": "RobertaTokenizer"}


@contextlib.contextmanager
def loading(name: str) -> Iterator[None]:
    """Turns a failure to fetch or read the model `name` into an error for the user."""
    try:
        yield
    except (OSError, ValueError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise JaxwmError(f"Cannot load the model '{name}': {cause}") from error


def model_file(name: str, filename: str) -> Path:
    """The path of one of a model's files, downloaded if need be."""
    from transformers.utils import cached_file

    with loading(name):
        return Path(str(cached_file(name, filename)))


@functools.cache
def load_config(name: str) -> dict[str, Any]:
    """The settings of a BERT or RoBERTa model."""
    with loading(name):
        config = json.loads(model_file(name, "config.json").read_bytes())
    if (kind := config.get("model_type")) not in _TOKENIZERS:
        raise JaxwmError(f"'{name}' is a {kind} model; only BERT and RoBERTa are supported.")
    return config


@functools.cache
def load_tokenizer(name: str) -> Any:
    """The tokenizer of a BERT or RoBERTa model."""
    import transformers

    tokenizer = getattr(transformers, _TOKENIZERS[load_config(name)["model_type"]])
    with loading(name):
        return tokenizer.from_pretrained(name)

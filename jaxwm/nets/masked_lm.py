"""A pretrained masked language model, ready to run."""

import functools
from dataclasses import dataclass
from typing import Any

import jax
import numpy as np
import safetensors.numpy
from jaxtyping import Array, Float

from jaxwm.errors import JaxwmError
from jaxwm.nets.bert import Bert, BertShape, convert_weights
from jaxwm.nets.hardware import fast_dtype, keep_compiled_programs
from jaxwm.text import hub


@dataclass(frozen=True, eq=False)
class MaskedLM:
    """A `Bert` with its weights and tokenizer. Each new input shape compiles again, so pad."""

    name: str
    module: Bert
    params: dict[str, Any]
    tokenizer: Any

    def logits(
        self, ids: np.ndarray, at: np.ndarray, segments: np.ndarray | None = None
    ) -> Float[Array, "B P V"]:
        """Logits at positions `at` [B, P] of `ids` [B, T], which include special tokens."""
        valid = ids != self.tokenizer.pad_token_id
        return _logits(self.module, self.params, ids, valid, at, segments)


@functools.partial(jax.jit, static_argnums=0)
def _logits(module: Bert, params: dict[str, Any], *inputs: Array | None) -> Any:
    return module.apply({"params": params}, *inputs)


@functools.lru_cache(maxsize=2)
def load_masked_lm(name: str, dtype: Any = None) -> MaskedLM:
    """Loads BERT or RoBERTa by hub name or from a folder, by default in the fastest precision."""
    keep_compiled_programs()
    config = hub.load_config(name)
    shape = BertShape(
        vocab_size=config["vocab_size"],
        width=config["hidden_size"],
        layers=config["num_hidden_layers"],
        heads=config["num_attention_heads"],
        hidden=config["intermediate_size"],
        positions=config["max_position_embeddings"],
        segments=config["type_vocab_size"],
        epsilon=config["layer_norm_eps"],
        first_position=config["pad_token_id"] + 1 if config["model_type"] == "roberta" else 0,
    )
    tensors = safetensors.numpy.load_file(hub.model_file(name, "model.safetensors"))
    params = convert_weights(tensors, dtype or fast_dtype())
    if "head" not in params:
        raise JaxwmError(f"'{name}' has no head for predicting masked words.")
    return MaskedLM(name, Bert(shape), params, hub.load_tokenizer(name))

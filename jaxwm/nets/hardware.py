"""Choices that depend on the machine."""

from typing import Any

import jax
import jax.numpy as jnp
from numpy._core import _multiarray_umath  # type: ignore[attr-defined]

from jaxwm.cache import cache_dir


def fast_dtype() -> Any:
    """bfloat16 where the hardware multiplies it natively, else float32."""
    if jax.default_backend() == "cpu":
        features = _multiarray_umath.__cpu_features__
        native = features.get("AVX512BF16", False)
    else:
        native = float(getattr(jax.local_devices()[0], "compute_capability", 8)) >= 8
    return jnp.bfloat16 if native else jnp.float32


def keep_compiled_programs() -> None:
    """Turns on JAX's persistent compilation cache, unless the user has chosen its place."""
    if not jax.config.values["jax_compilation_cache_dir"]:
        jax.config.update("jax_compilation_cache_dir", str(cache_dir("xla")))

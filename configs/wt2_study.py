"""wt2_small.py with shorter training, for the many runs of the study.

python launch/study.py
"""

from pathlib import Path
from typing import Any

from ml_collections import ConfigDict

from jaxwm.game.config import load_recipe


def get_config() -> ConfigDict:
    config = load_recipe(Path(__file__).with_name("wt2_small.py"))
    config.update(steps=600, save_every=600)
    config.denoiser.update(check_every=250, check_texts=512)
    return config


def get_study() -> dict[str, Any]:
    """The ablations keep the recipe's D1, so that one run is the control of them all."""
    return dict(ablation_d1=0.0)

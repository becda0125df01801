"""The paper to the letter: WikiText-2, 4 bits in 80 tokens, 200 epochs. It is meant for a GPU.

python launch/train.py --config=configs/wt2_bpt005.py

On a CPU, add --max_steps=20 to see it step and save. It has not been trained to the end.
"""

from typing import Any

from ml_collections import ConfigDict

from jaxwm.evaluation.study.settings import PAPER
from jaxwm.game.config import paper_config


def get_config() -> ConfigDict:
    return paper_config()


def get_study() -> dict[str, Any]:
    """Given this recipe, launch/study.py also takes the papers' samples and models."""
    return PAPER

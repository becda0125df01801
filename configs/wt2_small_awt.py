"""The AWT baseline, with the size, data and training budget of wt2_small.py.

python launch/train.py --config=configs/wt2_small_awt.py
"""

from pathlib import Path

from ml_collections import ConfigDict

from jaxwm.game.config import as_awt, load_recipe


def get_config() -> ConfigDict:
    return as_awt(load_recipe(Path(__file__).with_name("wt2_small.py")))

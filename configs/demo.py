"""The small game on the manual that comes with Python, so that it needs no data set.

python launch/train.py --config=configs/demo.py

It shows every part at work in a few minutes. The text is too short for figures worth quoting.
"""

from pathlib import Path

from ml_collections import ConfigDict

from jaxwm.game.config import load_recipe
from jaxwm.text.corpus import PYTHON_MANUAL


def get_config() -> ConfigDict:
    config = load_recipe(Path(__file__).with_name("wt2_small.py"))
    config.update(steps=400, batch=16, save_every=200)
    config.data.update(name=PYTHON_MANUAL, subset="")
    config.teacher.share = 0.4
    config.denoiser.net.update(config.attacker.net)
    config.denoiser.update(batch=16, check_every=100)
    return config

"""The paper to the letter: WikiText-2, 4 bits in 80 tokens, 200 epochs. It is meant for a GPU.

python launch/train.py --config=configs/wt2_bpt005.py

On a CPU, add --max_steps=20 to see it step and save. It has not been trained to the end.
"""

from ml_collections import ConfigDict

from jaxwm.game.config import paper_config


def get_config() -> ConfigDict:
    return paper_config()

"""Measures a saved run at Table 1's seven rates, with no attack.

python launch/evaluate.py [--workdir=DIR] [--data=PATH] [--out=FILE.json]
"""

from absl import flags

from jaxwm.evaluation import flags as shared
from jaxwm.launching import launch

flags.adopt_module_key_flags(shared)

if __name__ == "__main__":
    launch(lambda: shared.report("evaluate", lambda run: {}))

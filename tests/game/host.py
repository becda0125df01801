"""launch/train.py as one of two hosts on 127.0.0.1. Host 1 is killed in step 5."""

import functools
import os
import runpy
import signal
import time
from pathlib import Path

import jax
from absl import flags
from jaxlib import _jax

from jaxwm.game.monitor import Monitor

observe, steps = Monitor.observe, iter(range(1, 100))


def observe_or_die(monitor, logs):
    if next(steps) == 5 and jax.process_index() == 1:
        while not Path(flags.FLAGS.workdir, "checkpoints/3").exists():
            time.sleep(0.1)
        os.kill(os.getpid(), signal.SIGKILL)
    observe(monitor, logs)


Monitor.observe = observe_or_die
# Gloo would listen on the address of the machine's name.
_jax.make_gloo_tcp_collectives = functools.partial(
    _jax.make_gloo_tcp_collectives, hostname="127.0.0.1"
)
runpy.run_path(str(Path(__file__).parents[2] / "launch/train.py"), run_name="__main__")

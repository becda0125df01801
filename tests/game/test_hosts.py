"""Two processes on 127.0.0.1."""

import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

import jax
import numpy as np

from jaxwm.game.checkpoints import load_state, saved_step
from jaxwm.game.loop import train
from jaxwm.game.run import Run


def test_two_hosts_train_as_one_and_a_death_loses_only_the_last_steps(config, tiny_run, tmp_path):
    recipe, folder = tmp_path / "recipe.py", tmp_path / "run"
    recipe.write_text(
        f"import ml_collections\nget_config = lambda: ml_collections.ConfigDict({config.to_dict()})"
    )
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    command = [sys.executable, Path(__file__).with_name("host.py"), f"--config={recipe}"]
    command += [f"--workdir={folder}", f"--coordinator={address}", "--hosts=2"]
    hosts = [
        subprocess.Popen(
            [*command, f"--host_index={n}"],
            env=os.environ | {"JAX_NUM_CPU_DEVICES": "1", "JAXWM_CACHE": f"{tmp_path}/cache{n}"},
            stderr=subprocess.PIPE,
            text=True,
        )
        for n in (0, 1)
    ]
    try:
        errors = [host.communicate(timeout=400)[1] for host in hosts]
    finally:
        for host in hosts:
            host.kill()
    assert [host.returncode for host in hosts] == [2, -signal.SIGKILL], errors
    assert "host 0 stops" in errors[0] and "Traceback" not in errors[0]
    assert saved_step(Run.open(folder)) == 3

    resumed, unbroken = load_state(train(config, folder, devices=1)), load_state(tiny_run)
    for name in ("watermarker", "attacker"):
        params = (getattr(state.players, name).params for state in (resumed, unbroken))
        jax.tree.map(lambda a, b: np.testing.assert_allclose(a, b, atol=1e-4), *params)

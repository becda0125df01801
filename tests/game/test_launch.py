"""The scripts in launch/, as a researcher runs them."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

LAUNCH = Path(__file__).parents[2] / "launch"


def launch(script, *flags, cwd=None):
    command = [sys.executable, LAUNCH / script, *flags]
    return subprocess.run(command, capture_output=True, text=True, cwd=cwd)


@pytest.mark.parametrize(
    ("script", "flags", "cause"),
    [
        ("train.py", ["--config=configs/demo.py", "--config.stepz=3"], "stepz"),
        ("train.py", ["--config=configs/demo.py", "--wrkdir=x"], "wrkdir"),
        ("train.py", ["--config=configs/none.py"], "configs/none.py"),
        ("evaluate.py", ["--workdir=no/such/run"], "does not exist"),
    ],
)
def test_a_mistake_is_named_without_a_traceback(script, flags, cause):
    result = launch(script, *flags)
    assert result.returncode == 2
    assert cause in result.stderr and "Traceback" not in result.stderr


def test_attack_takes_the_newest_run_and_writes_its_rows(tiny_run, tmp_path):
    shutil.copytree(tiny_run.folder, tmp_path / "runs/tiny")
    flags = [
        "--attacker=dae,identity",
        "--max_steps=5",
        "--lengths=80,20",
        "--texts=20",
        "--sbert=",
    ]
    result = launch("attack.py", *flags, "--out=out.json", cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    assert "runs/tiny" in result.stderr and " → " in result.stdout
    written = json.loads((tmp_path / "out.json").read_text())
    rows = {(row["attack"], row["length"]): row for row in written["rows"]}
    assert len(rows) == 6 and written["attackers"]["dae"]["steps"] == 5
    assert rows["none", 80]["bpt"] == pytest.approx(0.05)
    assert rows["none", 80]["bit_accuracy"] == rows["identity", 80]["bit_accuracy"] > 0.7
    assert rows["identity", 80]["attack_changed_share"] == 0 < rows["none", 80]["changed_share"]

"""The result files of launch/evaluate.py and launch/attack.py."""

import json
import shutil
import subprocess
import sys

import pytest

from jaxwm.evaluation.flags import result_name
from tests.ownership.support import ESSAY, FIXTURES, ROOT


@pytest.mark.parametrize(
    ("data", "split", "name"),
    [
        ("", "test", "dae.json"),
        ("", "valid", "dae-valid.json"),
        ("texts/my news.txt", "test", "dae-my_news.json"),
        ("texts/my news.txt", "valid", "dae-my_news.json"),
    ],
)
def test_result_files_keep_their_names(data, split, name):
    assert result_name("dae", data, split) == name


def test_an_attack_records_its_settings(tmp_path):
    run = shutil.copytree(FIXTURES / "run-format-1", tmp_path / "run")
    attack = ["--attacker=delete,remark", "--rate=0.1", f"--second={run}"]
    sample = [f"--workdir={run}", f"--data={ESSAY}", "--lengths=20", "--texts=2", "--sbert="]
    subprocess.run([sys.executable, ROOT / "launch/attack.py", *attack, *sample], check=True)
    result = json.loads((run / "results/delete-remark-essay.json").read_bytes())
    assert result["attack_settings"] == {"rate": 0.1, "model": None, "second": str(run)}

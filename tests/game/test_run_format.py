"""A run that format 1 stored opens, whole, in every release. Never regenerate its files."""

import json
import shutil
from pathlib import Path

import pytest

from jaxwm.errors import JaxwmError
from jaxwm.game.checkpoints import load_state
from jaxwm.game.run import Run
from jaxwm.schemes.learned import LearnedScheme

FOLDER = Path(__file__).parents[1] / "fixtures/run-format-1"


def test_every_player_is_restored():
    state = load_state(Run.open(FOLDER))
    assert state.step == 6
    assert all(player.params and player.opt_state for player in state.players)


def test_its_marked_texts_still_decode():
    marked = json.loads((FOLDER / "marked.json").read_text())["marked"]
    read = LearnedScheme(Run.open(FOLDER)).extract(list(marked), [None] * len(marked))
    assert list(map(list, read)) == list(marked.values())


def test_a_later_format_asks_for_an_upgrade(tmp_path):
    manifest = Path(shutil.copytree(FOLDER, tmp_path / "run"), "run.json")
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format": 2}))
    with pytest.raises(JaxwmError, match="Upgrade jaxwm"):
        Run.open(manifest.parent)

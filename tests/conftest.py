"""Settings and fixtures for every test."""

import os
from pathlib import Path

import pytest

# Before JAX starts: two devices, so that every pmapped step really crosses devices.
os.environ.setdefault("JAX_NUM_CPU_DEVICES", "2")
# Tests spend their time compiling, not computing.
os.environ.setdefault("JAX_DISABLE_MOST_OPTIMIZATIONS", "1")


@pytest.fixture(scope="session")
def shared_data():
    """The folder of outside data named by JAXWM_TEST_DATA."""
    folder = os.environ.get("JAXWM_TEST_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("JAXWM_TEST_DATA names no folder")
    return Path(folder)


@pytest.fixture(scope="session")
def tiny_teacher(tmp_path_factory):
    from tests.tiny import write_teacher

    return write_teacher(tmp_path_factory.mktemp("teacher"))


@pytest.fixture
def config(tiny_teacher):
    """A config of the whole game that trains in seconds."""
    from tests.tiny import tiny_config

    return tiny_config(tiny_teacher)


@pytest.fixture(scope="session")
def tiny_run(tiny_teacher, tmp_path_factory):
    """A finished `Run` of `config`. It is too short to have learned anything."""
    from jaxwm.game.loop import train
    from tests.tiny import tiny_config

    return train(tiny_config(tiny_teacher), tmp_path_factory.mktemp("run"))


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that train share one worker, and with it their compiled programs. Others go by file."""
    for item in items:
        trains = {"tiny_run", "config"} & set(item.fixturenames)
        item.add_marker(pytest.mark.xdist_group("game" if trains else str(item.path)))

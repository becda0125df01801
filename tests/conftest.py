"""Settings and fixtures for every test."""

import os
from pathlib import Path

import pytest

# Before JAX starts: two devices, so that every pmapped step really crosses devices.
os.environ.setdefault("JAX_NUM_CPU_DEVICES", "2")


@pytest.fixture(scope="session")
def shared_data():
    """The folder of outside data named by JAXWM_TEST_DATA."""
    folder = os.environ.get("JAXWM_TEST_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("JAXWM_TEST_DATA names no folder")
    return Path(folder)

"""Where work that can be redone is kept between runs."""

import os
from pathlib import Path

import platformdirs


def cache_dir(name: str) -> Path:
    """A folder under `JAXWM_CACHE`, or else under the user's cache folder."""
    root = os.environ.get("JAXWM_CACHE") or platformdirs.user_cache_dir("jaxwm")
    folder = Path(root).resolve() / name
    folder.mkdir(parents=True, exist_ok=True)
    return folder

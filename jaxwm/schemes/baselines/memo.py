"""Answers of slow models, kept in a file so that an interrupted run loses none."""

import contextlib
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any


def remembered(function: Callable[[Any], Any], path: Path | None) -> Callable[[Any], Any]:
    """`function`, called once for each argument. Arguments and answers must suit JSON."""
    known: dict[str, Any] = {}
    if path and path.exists():
        for line in path.read_bytes().splitlines():
            with contextlib.suppress(ValueError):  # A line that was cut short is computed again.
                known.update(json.loads(line))

    def call(argument: Any) -> Any:
        key = json.dumps(argument)
        if key not in known:
            known[key] = function(argument)
            if path:
                with path.open("a", encoding="ascii") as file:
                    file.write("\n" + json.dumps({key: known[key]}))
        return known[key]

    return call

"""Attacks made elsewhere: marked texts go out as JSON Lines and come back edited."""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path

from jaxwm.errors import JaxwmError
from jaxwm.schemes.interface import BatchAttack
from jaxwm.text.documents.source import decode

_VERSION = 1


def exporter(path: str | Path) -> BatchAttack:
    """An attack that changes nothing and writes what it sees to a new file, one text a line."""
    path = Path(path)
    if path.exists():
        raise JaxwmError(f"{path} exists and may hold edits; export to a new file.")

    def export(texts: Sequence[str]) -> list[str]:
        lines = [
            json.dumps({"version": _VERSION, "id": name, "text": text}, ensure_ascii=False) + "\n"
            for name, text in zip(_names(texts), texts, strict=True)
        ]
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("x", encoding="utf-8") as file:
                file.writelines(lines)
        except OSError as error:
            raise JaxwmError(f"Cannot write {path}: {error.strerror}.") from error
        return list(texts)

    return export


def importer(path: str | Path) -> BatchAttack:
    """An attack that answers with the `text` of each line of an exported file, in any order."""
    edited = _read(Path(path))

    def attack(texts: Sequence[str]) -> list[str]:
        names = _names(texts)
        if absent := [name for name in names if name not in edited]:
            raise JaxwmError(
                f"{path} lacks {len(absent)} of the {len(names)} marked texts, such as id "
                f"{absent[0]}. Keep every line, and use the run, data and seed of the export."
            )
        return [edited[name] for name in names]

    return attack


def _names(texts: Sequence[str]) -> list[str]:
    """Ids that tie a line to one marked text, so that edits of another marking are refused."""
    return [f"{n}-{hashlib.sha256(t.encode()).hexdigest()[:8]}" for n, t in enumerate(texts)]


def _read(path: Path) -> dict[str, str]:
    try:
        lines = decode(path.read_bytes()).text.split("\n")
    except (OSError, JaxwmError) as error:
        raise JaxwmError(f"Cannot read {path}: {error}") from error
    edited: dict[str, str] = {}
    for number, line in enumerate(lines, 1):
        if line.strip():
            name, text = _parse(line, f"Line {number} of {path}")
            if edited.setdefault(name, text) != text:
                raise JaxwmError(f"Line {number} of {path} repeats the id {name}.")
    return edited


def _parse(line: str, place: str) -> tuple[str, str]:
    try:
        record = json.loads(line)
    except json.JSONDecodeError as error:
        raise JaxwmError(f"{place} is not JSON: {error.msg}.") from error
    match record:
        case {"version": version} if str(version) != str(_VERSION):
            raise JaxwmError(f"{place} has format version {version}; this release reads 1.")
        case {"id": str(name), "text": str(text)}:
            return name, text
    raise JaxwmError(f'{place} needs the strings "id" and "text".')

"""The schemes that a home marks and verifies with. Each is loaded once."""

import functools
from pathlib import Path

import sqlalchemy as sql

from jaxwm.errors import JaxwmError
from jaxwm.ownership.database import Database
from jaxwm.ownership.keyed_marker import KeyedMarker
from jaxwm.ownership.manuscripts import read_text
from jaxwm.ownership.markers import KEYED, Marker, Settings
from jaxwm.ownership.tables import schemes
from jaxwm.schemes.keyed.lexicon import Lexicon, default_lexicon


class Catalogue:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._loaded: dict[str, Marker] = {}

    def chosen(self, settings: Settings) -> Marker:
        """The scheme that the settings name."""
        if settings.scheme != KEYED:
            raise JaxwmError(f"There is no scheme {settings.scheme}.")
        if settings.lexicon is None:
            return KeyedMarker(default_lexicon())
        return _keyed(read_text(Path(settings.lexicon)))

    def all(self, chosen: Marker | None = None, kind: str | None = None) -> list[Marker]:
        """The lexicon that comes with jaxwm, `chosen`, and each scheme that has made a mark."""
        known = {m.digest: m for m in (KeyedMarker(default_lexicon()), chosen) if m}
        for row in self._database.rows(sql.select(schemes.c.digest, schemes.c.kind)):
            if row.digest not in known and kind in (None, row.kind):
                known[row.digest] = self._load(row.digest, row.kind)
        return [known[digest] for digest in sorted(known) if kind in (None, known[digest].kind)]

    def _load(self, digest: str, kind: str) -> Marker:
        if digest not in self._loaded:
            [row] = self._database.rows(sql.select(schemes).where(schemes.c.digest == digest))
            self._loaded[digest] = _keyed(row.source.decode())
        return self._loaded[digest]


def record(connection: sql.Connection, marker: Marker) -> None:
    """Under the write lock."""
    if not connection.scalar(sql.select(schemes.c.kind).where(schemes.c.digest == marker.digest)):
        row = {"digest": marker.digest, "kind": marker.kind, "source": marker.source}
        connection.execute(sql.insert(schemes), row)


@functools.lru_cache(maxsize=8)
def _keyed(source: str) -> Marker:
    return KeyedMarker(Lexicon.parse(source))

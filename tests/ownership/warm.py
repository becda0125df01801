"""Importing this loads what marking loads on first use, for processes that are forked later."""

import contextlib

import jaxwm.ownership.home  # noqa: F401
from jaxwm.ownership.manuscripts import manuscript_of, read_text
from jaxwm.schemes.keyed.lexicon import default_lexicon
from tests.ownership.support import LEXICON

with contextlib.suppress(ImportError):
    import sqlalchemy.dialects.postgresql.psycopg  # noqa: F401, I001
    import psycopg  # noqa: F401

default_lexicon()
manuscript_of(read_text(LEXICON))

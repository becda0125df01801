"""Two processes of `jaxwm serve` on one registry."""

import contextlib
import json
import os
import secrets
import shutil
import signal
import subprocess

import pytest
import sqlalchemy as sql

import jaxwm
from jaxwm.ownership.tokens import Tokens
from tests.service.support import COMMAND, ESSAY, LEXICON, ROOT, Caller, named


@pytest.fixture
def registry(tmp_path):
    """A new PostgreSQL database or, where there is no server, a SQLite file."""
    if not (url := os.environ.get("JAXWM_TEST_POSTGRES")):
        yield f"sqlite:///{tmp_path}/shared.sqlite"
        return
    name, server = f"test_{secrets.token_hex(8)}", sql.make_url(url)
    engine = sql.create_engine(server, isolation_level="AUTOCOMMIT", poolclass=sql.NullPool)
    with engine.connect() as connection:
        connection.execute(sql.text(f"CREATE DATABASE {name}"))
        yield server.set(database=name).render_as_string(hide_password=False)
        connection.execute(sql.text(f"DROP DATABASE {name} WITH (FORCE)"))


@contextlib.contextmanager
def launched(folder):
    arguments = ["serve", "--port=0", f"--lexicon={LEXICON}", f"--home={folder}", "--json"]
    with subprocess.Popen([*COMMAND, *arguments], cwd=ROOT, stdout=subprocess.PIPE) as server:
        try:
            yield server
        finally:
            server.send_signal(signal.SIGINT)
    assert server.returncode == 0


def url_of(server):
    return json.loads(b"".join(server.stdout.readline() for _ in range(3)))["url"]


def test_each_server_verifies_the_marks_of_the_other(registry, tmp_path):
    with jaxwm.init(tmp_path / "one", registry=registry) as home:
        home.register("press")
        secret, _ = Tokens(home.vault).create(["press"])
    shutil.copytree(tmp_path / "one", tmp_path / "two")
    with contextlib.ExitStack() as stack:
        servers = [stack.enter_context(launched(tmp_path / name)) for name in ("one", "two")]
        one, two = (Caller(url_of(each), secret) for each in servers)
        assert one.url.startswith("http://127.0.0.1:")
        for marker, verifier, owner in [(one, two, "Ash"), (two, one, "Birch")]:
            assert verifier.post("/v1/owners", json={"name": owner}).status_code == 201
            verdict = verifier.verify(marker.mark(ESSAY, owner).json()["text"]).json()
            assert named(verdict) == [owner] and verdict["matches"][0]["mode"] == "stored"

import json
import sys
from types import SimpleNamespace

import pytest
from agents.scripted_model import ModelServer

from deskwork.cli import app
from deskwork.core.errors import UsageError


@pytest.fixture
def command(capfd, tmp_path, monkeypatch):
    """Runs the command line in this process, which saves a second of imports each time."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])

    def command(*arguments, status=0):
        try:
            found = app([*map(str, arguments)], standalone_mode=False) or 0
        except UsageError as error:
            print(error, file=sys.stderr)
            found = 2
        out, err = capfd.readouterr()
        assert found == status, out + err
        parsed = json.loads(out) if "--json" in arguments and out else None
        return SimpleNamespace(out=out, err=err, json=parsed)

    return command


@pytest.fixture(scope="package")
def shared_server():
    with ModelServer() as server:
        yield server


@pytest.fixture
def server(shared_server):
    shared_server.requests.clear()
    yield shared_server
    crashes, shared_server.crashes = shared_server.crashes, []
    assert not crashes, crashes[0]

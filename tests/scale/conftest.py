import shutil
from pathlib import Path

import pytest
from offline.conftest import command  # noqa: F401  (a fixture)
from offline.records import write_json


@pytest.fixture
def shop(tmp_path):
    """The start of a command that runs three recorded tasks into ./run, with an agent to edit."""
    shutil.copy(Path(__file__).with_name("players.py"), tmp_path)
    return ["run", write_json(tmp_path), "--agent=players.py:Clicker", "--out=run"]

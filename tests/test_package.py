"""The package as someone gets it who has no checkout."""

import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from uv import find_uv_bin

from deskwork.provision.catalog import read_tree

ROOT = Path(__file__).parents[1]


@pytest.mark.slow
def test_the_wheel_holds_every_file(tmp_path):
    subprocess.run([find_uv_bin(), "build", "--quiet", "--wheel", "-o", tmp_path, ROOT], check=True)
    [wheel] = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        held = {name for name in archive.namelist() if name.startswith("deskwork/")}
    assert held == {f"deskwork/{name}" for name in read_tree(ROOT / "src/deskwork")}


def test_help_loads_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "deskwork", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in loaded
    assert loaded.isdisjoint({"pydantic", "rich", "numpy", "PIL", "starlette", "asyncio"})


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("pl", "play"),
        ("run --wat", "--watch"),
        ("do --max-ste", "--max-steps"),
        ("run --approve n", "never"),
    ],
)
def test_the_shell_can_complete_a_command(typed, offered):
    words = f"deskwork {typed}"
    env = {"_DESKWORK_COMPLETE": "complete_bash", "COMP_WORDS": words}
    env["COMP_CWORD"] = str(words.count(" "))
    said = subprocess.check_output([sys.executable, "-m", "deskwork"], env=env, text=True)
    assert said.split() == [offered]

"""What tests in several folders share."""

import json
import os
import subprocess
import sys
import textwrap
import time
from contextlib import contextmanager
from pathlib import Path

from deskwork import Find
from deskwork.host.chromium import QUIET_FLAGS, find_chromium

TASKS = Path(__file__).parent / "tasks"
NOTE, FORM, SHEET = (TASKS / f"{name}.py" for name in ("note", "form", "sheet"))
COMMAND = [sys.executable, "-m", "deskwork"]


def cli(*arguments, cwd=None, env=None, timeout=900):
    return subprocess.run(
        [*COMMAND, *map(str, arguments)],
        cwd=cwd,
        env=os.environ | (env or {}),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=timeout,
    )


def cli_json(*arguments, status=0, **options):
    done = cli(*arguments, "--json", **options)
    assert done.returncode == status, done.stdout + done.stderr
    return json.loads(done.stdout)


def one(seen, role=None, name=None, **more):
    found = Find(role, name, **more).all(seen)
    assert len(found) == 1, f"{len(found)} matches in:\n{seen.text}"
    return found[0]


def act(env, kind, target=None, **fields):
    """Take a step that must work. The target is an element, or a name on the screen."""
    if isinstance(target, str):
        target = one(env.observe(), name=target)
    seen = env.step({"type": kind, **({"element": target.id} if target else {}), **fields})
    assert seen.error is None, seen.error
    return seen


def run_code(env, code):
    return act(env, "python", code=code).output.strip()


def eventually(probe, seconds=60):
    """The first true value of `probe`, for what another process does in its own time."""
    deadline = time.monotonic() + seconds
    while not (value := probe()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return value


def showing(env, words):
    return eventually(lambda: (seen := env.observe()).shows(words) and seen)


def task_variant(folder, base, body):
    """Write a task file whose class extends the one in `base` with `body`."""
    file = folder / "variant.py"
    file.write_text(
        "from pathlib import Path\n"
        "from deskwork import Check, Find, Mistake, steps\n"
        "from deskwork.suites.desktop import tasks_in\n"
        f"Base = tasks_in(Path({str(base)!r}))[0].task\n"
        f"class Variant(Base):\n{textwrap.indent(textwrap.dedent(body), '    ')}\n"
    )
    return file


@contextmanager
def running_browser(url, profile):
    """The debugging address of a browser that was started without Deskwork."""
    flags = ["--headless", "--remote-debugging-port=0", "--window-size=1300,1100", *QUIET_FLAGS]
    flags += [f"--user-data-dir={profile}", *(["--no-sandbox"] if os.geteuid() == 0 else [])]
    with subprocess.Popen([find_chromium(), *flags, url], stderr=subprocess.DEVNULL) as process:
        try:
            port_file = profile / "DevToolsActivePort"
            eventually(lambda: port_file.exists() and "\n" in port_file.read_text())
            yield f"http://127.0.0.1:{port_file.read_text().split()[0]}"
        finally:
            process.terminate()

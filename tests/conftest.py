"""The tiers of tests. CONTRIBUTING.md says which mark a test needs."""

import os
import shlex
import shutil
import signal
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import settings

from deskwork.core.errors import SetupError
from deskwork.host.chromium import find_chromium

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# The seconds that a test with each mark may take, fixtures and first installs included.
# A test with none of them is in the quick tier, whose limit is in pyproject.toml.
TIME_LIMITS = {"app": 1200, "desktop": 600, "browser": 420, "slow": 300}
HEAVY = {"app", "desktop", "browser"}
STAND_INS = pytest.StashKey[Path]()
STAND_IN = """#!/bin/sh
case "$*" in {harmless}) exec {real} "$@";; esac
echo {what} > {log}
echo "This test has no mark that lets it start {what}." >&2
exit 1
"""


def pytest_configure(config):
    # A shell starts background jobs with SIGINT ignored. Children would inherit that, and the
    # tests of Ctrl-C would wait for ever. A handler, by contrast, is reset in a child.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    folder = tempfile.TemporaryDirectory(prefix="stand-ins-")
    config.add_cleanup(folder.cleanup)
    config.stash[STAND_INS] = write_stand_ins(Path(folder.name))


def write_stand_ins(folder):
    """A Chromium and a bubblewrap that start nothing, and note the attempt in `log`."""
    chromium = None  # The quick tier also runs on a machine that has none.
    with suppress(SetupError):
        chromium = find_chromium()
    for name, real, harmless, what in (
        ("browser", chromium, "--version", "a browser"),
        ("bwrap", shutil.which("bwrap"), "*/bin/true", "a sandbox"),
    ):
        real, log = shlex.quote(str(real or "false")), shlex.quote(str(folder / "log"))
        script = STAND_IN.format(real=real, log=log, harmless=harmless, what=what)
        (folder / name).write_text(script)
        (folder / name).chmod(0o755)
    return folder


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    longest = {}
    for item in items:
        limit = max((TIME_LIMITS.get(mark.name, 0) for mark in item.iter_markers()), default=0)
        item.add_marker(pytest.mark.timeout(limit) if limit else pytest.mark.quick)
        longest[item.path] = max(limit, longest.get(item.path, 0))
    # Workers take whole files in turn. Left to the end, a long one would keep the others idle.
    items.sort(key=lambda item: -longest[item.path])


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    """An unmarked test, its fixtures and its subprocesses find only the stand-ins."""
    with pytest.MonkeyPatch.context() as patch:
        if not HEAVY & {mark.name for mark in item.iter_markers()}:
            folder = item.config.stash[STAND_INS]
            patch.setenv("DESKWORK_CHROMIUM", str(folder / "browser"))
            patch.setenv("PATH", str(folder), prepend=os.pathsep)
        return (yield)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_teardown(item):
    """Fail a test that tried a stand-in, even if it expected an error."""
    yield
    if (log := item.config.stash[STAND_INS] / "log").exists():
        what = log.read_text().strip()
        log.unlink()
        pytest.fail(f"This test starts {what}. Mark it browser, desktop or app.", pytrace=False)

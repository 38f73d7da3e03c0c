import threading

import pytest
from playwright.sync_api import expect, sync_playwright

from deskwork.host.chromium import find_chromium
from deskwork.viewer.library import Library
from deskwork.viewer.server import Viewer

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_chromium())


@pytest.fixture
def viewer(tmp_path):
    """It shows whatever runs a test puts into its `runs` folder."""
    (tmp_path / "runs").mkdir()
    viewer = Viewer(Library([tmp_path / "runs"]))
    (thread := threading.Thread(target=viewer.serve)).start()
    yield viewer
    viewer.stop()
    thread.join()

import threading

import pytest

from deskwork.viewer.library import Library
from deskwork.viewer.server import Viewer


@pytest.fixture
def viewer(tmp_path):
    """It shows whatever runs a test puts into its `runs` folder."""
    (tmp_path / "runs").mkdir()
    viewer = Viewer(Library([tmp_path / "runs"]))
    (thread := threading.Thread(target=viewer.serve)).start()
    yield viewer
    viewer.stop()
    thread.join()

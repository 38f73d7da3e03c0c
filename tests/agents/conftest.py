import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from agents.playing import Player
from agents.scripted_model import ModelServer

import deskwork

PAGES = Path(__file__).parent / "pages"


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def pages():
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=PAGES)) as site:
        threading.Thread(target=site.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{site.server_port}"
        site.shutdown()


@pytest.fixture(scope="module")
def browser():
    with deskwork.browser(upload_folder=PAGES) as env:
        yield env


@pytest.fixture
def visit(browser, pages):
    def visit(name):
        assert browser.step({"type": "goto", "url": f"{pages}/{name}"}).error is None
        return Player(browser)

    return visit


@pytest.fixture(scope="module")
def shared_server():
    """One address for a module, since each new one costs a new client."""
    with ModelServer() as server:
        yield server


@pytest.fixture
def server(shared_server):
    shared_server.requests.clear()
    yield shared_server
    crashes, shared_server.crashes = shared_server.crashes, []
    assert not crashes, crashes[0]

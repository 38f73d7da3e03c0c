import os
import signal
import socket

import pytest
from web.driver import Driver

from deskwork.core.errors import Fault, UsageError
from deskwork.envs.web import WebEnv

pytestmark = pytest.mark.browser


@pytest.fixture(scope="module")
def env():
    with WebEnv(timeout=3) as env:
        yield env


def recovers(page, how):
    if how != "goto":
        page.do(how)
    page.open("rows").do("click", "Save")
    return page.hits == ["Save"]


@pytest.mark.parametrize("how", ["goto", "new_tab", "close_tab"])
def test_a_crashed_tab(page, how):
    page.open("rows").attempt("goto", url="chrome://kill")
    assert "crashed" in page.look().error
    assert page.seen.screenshot
    assert recovers(page, how)


@pytest.mark.parametrize("how", ["goto", "close_tab"])
def test_a_page_stuck_in_a_loop(page, how):
    assert "not responding" in page.open("windows").attempt("click", "Freeze")
    assert recovers(page, how)


def test_a_refused_connection(page):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unheard.getsockname()[1]}/"
        assert "ERR_CONNECTION_REFUSED" in page.attempt("goto", url=url)
        assert page.seen.url == url
        page.open("windows").env.run_script(f"document.links[1].href = '{url}'")
        assert "Could not open" in page.attempt("click", "Same tab")
    assert recovers(page, "goto")


def test_a_page_that_never_loads(page):
    assert "did not finish loading" in page.open("windows").attempt("click", "Dead end")
    assert "Dead end" in page.names
    assert "did not finish loading" in page.attempt("goto", url=f"{page.site.url}/never")
    assert recovers(page, "goto")


def test_a_request_that_is_never_answered(page):
    page.open("waiting").do("click", "Unanswered")
    assert "Landed" in page.do("click", "Timer").text


def test_a_frame_stuck_in_a_loop_spares_its_page(page):
    page.open("embedding")
    page.attempt("click", "Freeze")
    assert "A frame is not responding" in page.look().text
    assert page.names == ["Outside"]
    page.do("close_tab")


def test_uploads_need_a_folder(page):
    assert "not allowed" in page.open("windows").attempt("upload", "Attachment", path=__file__)


def test_a_dead_browser_is_a_fault_of_the_harness(site):
    with WebEnv() as env:
        page = Driver(env, site).open("rows")
        os.kill(env._chromium.pid, signal.SIGKILL)
        with pytest.raises(Fault) as caught:
            page.attempt("click", "Save")
        assert caught.value.owner == "harness"
        assert not env.browser.alive


@pytest.mark.parametrize(
    "options",
    [
        {"size": (0, 5)},
        {"scale": 0},
        {"timeout": 0},
        {"upload_folder": __file__},
        {"download_folder": __file__},
        {"storage_state": __file__},
        {"storage_state": "absent.json"},
        {"cdp": "nonsense"},
    ],
    ids=lambda options: next(iter(options)),
)
def test_wrong_options(options):
    with pytest.raises(UsageError):
        WebEnv(**options).start()

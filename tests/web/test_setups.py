"""The ways to start a browser or to reach one."""

import asyncio
import io
import json
import os
import queue
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from PIL import Image
from support import running_browser
from web.driver import Driver

from deskwork.core.actions import Click, Type
from deskwork.core.errors import Fault
from deskwork.envs.web import WebEnv
from deskwork.screen.web.input import ProtocolInput

pytestmark = pytest.mark.browser


def eventually(condition):
    give_up = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < give_up
        time.sleep(0.05)


def test_at_scale_two_boxes_and_points_are_in_screenshot_pixels(site):
    with WebEnv(size=(1200, 600), scale=2) as env:
        page = Driver(env, site).open("rows")
        assert Image.open(io.BytesIO(page.seen.screenshot)).size == (2400, 1200)
        css = env.run_script("$('action').getBoundingClientRect().toJSON()")
        doubled = [2 * css[key] for key in ("x", "y", "width", "height")]
        assert list(page.find("Save").box) == pytest.approx(doubled, abs=1)
        x, y = page.open("frames").find("Nested").box.center
        page.do("click", x=x, y=y)
        page.do("click", "Shrunk")
        assert page.hits == ["Nested", "Shrunk"]
        page.open("article").do("scroll", dy=400)
        assert env.run_script("scrollY") == 200


def test_a_saved_state_carries_a_login(site, tmp_path):
    path, url = tmp_path / "state.json", f"{site.url}/rows.html"
    with WebEnv(url) as env:
        env.run_script("document.cookie = 'user=ann'; localStorage.token = 'é1'")
        env.step({"type": "goto", "url": "about:blank"})
        env.save_state(path)
        assert "Tabs:" not in env.observe().text
    assert path.stat().st_mode & 0o077 == 0
    assert json.loads(path.read_text())["origins"] == [
        {"origin": site.url, "localStorage": [{"name": "token", "value": "é1"}]}
    ]
    with WebEnv(url, storage_state=path) as env:
        assert env.run_script("[document.cookie, localStorage.token]") == ["user=ann", "é1"]


def test_a_state_is_saved_in_the_home_folder_by_its_short_name(env, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    env.save_state("~/state.json")
    assert json.loads((tmp_path / "state.json").read_text()) == {"cookies": [], "origins": []}


def test_a_profile_carries_a_login(site, tmp_path):
    with WebEnv(f"{site.url}/rows.html", profile=tmp_path) as env:
        env.run_script("document.cookie = 'user=ann; max-age=999'")
    with WebEnv(f"{site.url}/rows.html", profile=tmp_path) as env:
        assert env.run_script("document.cookie") == "user=ann"


def test_in_threads_and_inside_an_event_loop(site):
    def work(name):
        with WebEnv() as env:
            page = Driver(env, site).open("form")
            page.do("type", "Name", text=name)
            return page.find("Name").value

    async def in_loop():
        with ThreadPoolExecutor() as pool:
            other = pool.submit(work, "Bo")
            return work("Ann"), other.result()

    assert asyncio.run(in_loop()) == ("Ann", "Bo")


def test_the_browser_listens_on_no_port_and_ends_with_its_owner(tmp_path):
    program = "from deskwork.envs.web import WebEnv; WebEnv().start(); print(flush=True); input()"
    with subprocess.Popen(
        [sys.executable, "-c", program],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env={**os.environ, "TMPDIR": str(tmp_path.parent)},
    ) as owner:
        owner.stdout.readline()
        (browser,) = psutil.Process(owner.pid).children()
        assert [c for c in browser.net_connections() if c.status == psutil.CONN_LISTEN] == []
        owner.kill()

    def has_ended():
        try:
            return browser.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    eventually(has_ended)


@pytest.fixture(scope="module")
def open_browser(site, tmp_path_factory):
    """The address of a browser that somebody else started, with a page already loaded."""
    with running_browser(
        f"{site.url}/controls.html", tmp_path_factory.mktemp("profile")
    ) as address:
        with WebEnv(cdp=address) as env:
            eventually(lambda: "Escaped" in env.observe().text)
        yield address


def test_an_attached_browser_is_seen_in_full_and_left_as_it_is(open_browser, site, monkeypatch):
    monkeypatch.setenv("http_proxy", site.url)
    monkeypatch.delenv("no_proxy", raising=False)
    with WebEnv(cdp=open_browser) as env:
        page = Driver(env, site)
        width = Image.open(io.BytesIO(page.look().screenshot)).width
        assert width == env.run_script("innerWidth") != 1280
        for name in ("Nested root", "Declared", "Listener", "Closed listener"):
            page.do("click", name)
        env.run_script("window.hooked = setTimeout")
    with WebEnv(cdp=open_browser) as env:
        assert env.run_script("hits") == ["Nested root", "Declared", "Listener", "Closed listener"]
        assert env.run_script("hooked !== setTimeout")


def test_in_an_attached_browser_the_current_tab_is_the_one_in_front(open_browser, site):
    with WebEnv(cdp=open_browser) as env:
        assert env.observe().url.endswith("controls.html")
        with WebEnv(f"{site.url}/rows.html", cdp=open_browser) as user:
            assert env.observe().url.endswith("rows.html")
            user.step({"type": "switch_tab", "index": 0})
            assert env.observe().url.endswith("controls.html")
            user.step({"type": "close_tab", "index": 1})
        assert "Tabs:" not in env.observe().text


class LateInput:
    """Returns at once and delivers later, in order, as a desktop's mouse and keyboard do."""

    def __init__(self, device):
        self.jobs = queue.SimpleQueue()
        self.device = device
        threading.Thread(target=self.deliver, daemon=True).start()

    def __getattr__(self, name):
        return lambda *args: self.jobs.put((getattr(self.device, name), args))

    def deliver(self):
        for method, args in iter(self.jobs.get, None):
            time.sleep(0.03)
            method(*args)


def test_input_that_arrives_late_stays_in_order(site):
    with WebEnv() as env:
        page, device = Driver(env, site).open("form"), LateInput(ProtocolInput(env.browser.tabs))
        env.browser.perform(Type(element=page.find("Story").id, text="One\nTwo\tThree"), device)
        env.browser.perform(Click(element=page.find("Save").id), device)
        device.jobs.put(None)
        assert env.run_script("[$('story').value, hits]") == ["One\nTwo\tThree", ["submit"]]


def test_attaching_where_no_browser_is(site):
    with pytest.raises(Fault, match="No browser answers"):
        WebEnv(cdp=site.url).start()

"""The set-up steps that work a web page, and what getters need of the browser."""

import json
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal
from urllib.parse import urlsplit

from pydantic import BaseModel

from deskwork.core.actions import Action, Goto, NewTab
from deskwork.core.errors import ActionError, Fault
from deskwork.screen.desktop.acting import Actor
from deskwork.screen.web.tab import Tab
from deskwork.suites.spider2v.machine import Machine

PAGE_SECONDS = 120
STILL_SECONDS = 8
EDITOR = "http://localhost:8443/"

_SCRIPT = Path(__file__).with_name("pages.js").read_text(encoding="utf-8")


class ClosePopups(BaseModel):
    type: Literal["close_popups"]


class Login(BaseModel):
    type: Literal["login"]
    username: str = "admin"
    password: str = "admin"


def dagster_webui_init(
    machine: Machine,
    listening_port: int = 9222,
    url: str = "http://localhost:3000",
    actions: list[ClosePopups] | None = None,
) -> None:
    if open_already := tabs_at(machine, url):
        machine.session.browser().tabs.switch(open_already[0])
    else:
        _open(machine, url)
    _await(machine, url, "shows", 'a[href^="/runs"]')
    Actor(machine.session.screen).settle()
    for _ in actions or ():
        for label in ("Skip", "Dismiss", "Close"):
            if ask(machine, "press", label):
                Actor(machine.session.screen).settle()


def astro_webui_init(
    machine: Machine,
    listening_port: int = 9222,
    url: str = "http://localhost:8080",
    actions: list[Login] | None = None,
) -> None:
    _open(machine, url)
    _await(machine, url, "shows", "#username")
    for login in actions or ():
        _sign_in(machine, url, login, "airflowIsReady")
    first, *others = tabs_at(machine, "")
    if others:
        tabs = machine.session.browser().tabs
        tabs.close(first)
        tabs.switch(others[-1])


def astro_refresh_page(machine: Machine) -> None:
    for tab in tabs_at(machine, "")[:1]:
        machine.session.browser().tabs.switch(tab)
        act(machine, Goto(url=tab.url))


def superset_webui_init(
    machine: Machine, listening_port: int = 9222, url: str = "http://localhost:8088"
) -> None:
    if not tabs_at(machine, url):
        _open(machine, url)
        _await(machine, url, "shows", "#username")
        _sign_in(machine, url, Login(type="login"), "supersetIsReady")


def await_jupyter(machine: Machine) -> None:
    """JupyterLab opens its own tab, which is a splash screen for some seconds."""
    if browser := machine.session.screen.live_browser():
        newest = browser.tabs.all[-1]
        if until(lambda: newest.url not in ("", "about:blank"), 5) and (
            "jpserver-" in newest.url or urlsplit(newest.url).path.startswith("/lab")
        ):
            browser.tabs.switch(newest)
            _await(machine, "JupyterLab", "jupyterIsReady")


def is_local(url: str) -> bool:
    return urlsplit(url).hostname in ("localhost", "127.0.0.1")


def tabs_at(machine: Machine, prefix: str) -> list[Tab]:
    """VS Code is a page here and a program upstream, so it does not count."""
    browser = machine.session.screen.live_browser()
    prefix = prefix.replace("127.0.0.1", "localhost")
    return [
        tab
        for tab in (list(browser.tabs.all) if browser else [])
        if tab.url.replace("127.0.0.1", "localhost").startswith(prefix)
        and not tab.url.startswith(EDITOR)
    ]


def ask(machine: Machine, function: str, *arguments: object) -> Any:
    """Call a function of pages.js in the current tab. None if the page gives no answer."""
    with suppress(ActionError):
        call = f"({_SCRIPT}).{function}(...{json.dumps(arguments)})"
        return machine.session.browser().run_script(call)
    return None


def act(machine: Machine, action: Action) -> bool:
    machine.session.browser()
    try:
        Actor(machine.session.screen).perform(action)
    except ActionError as error:
        machine.log.append(str(error))
        return False
    return True


def open_tab(machine: Machine, url: str) -> bool:
    """Make it the current tab, even if it is too busy to say that it is in front."""
    opened = act(machine, NewTab(url=url))
    tabs = machine.session.browser().tabs
    tabs.switch(tabs.all[-1])
    return opened


def until(ready: Callable[[], object], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not ready():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.25)
    return True


def once_loaded(machine: Machine, ready: Callable[[], object]) -> bool:
    """Upstream gives a page 5 s. On a busy machine they must count from when it last grew."""
    began = grew = time.monotonic()
    most = 0
    while not ready():
        size = ask(machine, "size")
        if size is None or size > most:  # A page that is too busy to answer is still loading.
            most, grew = size or most, time.monotonic()
        if time.monotonic() > min(grew + STILL_SECONDS, began + PAGE_SECONDS / 2):
            return False
        time.sleep(0.25)
    return True


def _open(machine: Machine, url: str) -> None:
    probe = ["curl", "--silent", "--output", "/dev/null", "--max-time", "60", "--", url]
    if not until(lambda: not machine.desk.run(probe, check=False).status, PAGE_SECONDS):
        # Upstream would go on, and score the agent on a desktop that it could not use.
        raise Fault("application", f"nothing answered at {url}", "\n".join(machine.log))
    open_tab(machine, url)


def _sign_in(machine: Machine, url: str, login: Login, is_ready: str) -> None:
    ask(machine, "signIn", login.username, login.password)
    _await(machine, url, is_ready)
    Actor(machine.session.screen).settle()


def _await(machine: Machine, what: str, function: str, *arguments: str) -> None:
    if not until(lambda: ask(machine, function, *arguments), PAGE_SECONDS):
        message = f"{what} was not ready within {PAGE_SECONDS} s {' '.join(arguments)}"
        raise Fault("application", message.strip(), "\n".join(machine.log))

"""What set-up steps and getters need of the browser."""

import json
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from deskwork.core.actions import Action, NewTab
from deskwork.core.errors import ActionError
from deskwork.screen.desktop.acting import Actor
from deskwork.screen.web.tab import Tab
from deskwork.suites.spider2v.machine import Machine

PAGE_SECONDS = 120
STILL_SECONDS = 8
EDITOR = "http://localhost:8443/"

_SCRIPT = Path(__file__).with_name("pages.js").read_text(encoding="utf-8")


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

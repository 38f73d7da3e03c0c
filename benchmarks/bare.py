"""A bare start: a task's own preparation, with the display and the browser there already."""

import time
from contextlib import closing, suppress
from urllib.parse import urlsplit

from deskwork.core.errors import ActionError
from deskwork.core.options import DESKTOP_SIZE
from deskwork.envs.desktop.desk import SandboxDesk
from deskwork.envs.desktop.session import Session
from deskwork.provision.layout import layout_for

SHOWS = "(document.title + (document.body?.innerText ?? '')).includes({!r})"


class BareDesk(SandboxDesk):
    """It takes no looks at a page, and waits for nothing to rest."""

    def open_page(self, url, *, shows=""):
        browser = self._session.browser()
        self.await_port(urlsplit(url).port)
        browser.run_script(f"void (location = {url!r})")
        deadline = time.monotonic() + 120
        while time.monotonic() < deadline:
            with suppress(ActionError):  # The script may meet the navigation.
                if browser.run_script(SHOWS.format(shows)):
                    return
            time.sleep(0.05)
        raise SystemExit(f"{url} did not show {shows!r}.")

    def open_terminal(self, cwd=""):
        """A terminal is taken to be open already."""


def bare_start(entry):
    apps = entry.applications()
    with closing(Session(layout_for(apps), DESKTOP_SIZE)) as session:
        session.start_desktop()
        if any(app.browser for app in apps):
            session.browser()
            time.sleep(2)  # Its own start is over before the clock's.
        task, desk = entry.task(0), BareDesk(session, lambda: None)
        for folder in (path for app in apps if app.protected for path in app.protected.folders):
            desk.run(["mkdir", "-p", folder])  # A reset's compartments would have made it.
        began = time.perf_counter()
        task.prepare(desk)
        return time.perf_counter() - began

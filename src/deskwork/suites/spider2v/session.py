"""The desktop of Spider2-V's machine, with its dock and a browser that any program may start."""

from deskwork.core.guest import display
from deskwork.envs.desktop.session import BROWSER, EMPTY_PAGE, START_SECONDS, Session
from deskwork.screen.web.browser import Browser

STANDINS = "/opt/spider2v"


class OpenSession(Session):
    """A desktop on which any program may start the browser, as JupyterLab does."""

    def start_desktop(self) -> None:
        super().start_desktop()
        self.start("dock", ["/usr/bin/python3", "-I", f"{STANDINS}/dock.py"])
        self.attend_browser()
        with self._awaiting("dock", "harness") as guest:
            guest.call(display.reserve_left, "Dock", START_SECONDS)

    def attend_browser(self) -> None:
        """Take up a browser that has been started, or stand ready for the next."""
        if self.screen.live_browser():
            return
        if self._line and BROWSER not in self.ended():
            if any(w.pid == self.screen.browser_pid for w in self.screen.stack().windows):
                self._attach_browser()
            return
        self._start_browser(before=[f"{STANDINS}/bin/await-browser"])

    def browser(self) -> Browser:
        self.attend_browser()
        if not self.screen.live_browser():
            self.sandbox.run(["google-chrome", EMPTY_PAGE], seconds=START_SECONDS, limit=1)
            self.attend_browser()
        if not (browser := self.screen.live_browser()):
            raise self.fault(BROWSER, "harness", "the browser did not start")
        return browser

"""Any website, in a browser of our own or in one that is already open."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from deskwork.core.actions import Action, Goto, Hover, NewTab, Read, Save, Upload
from deskwork.core.env import WEB_ACTIONS, Env
from deskwork.core.errors import ActionError, DeskworkError, Fault, UsageError
from deskwork.core.observation import Element, Observation
from deskwork.core.options import WEB_SIZE
from deskwork.core.pictures import blank_jpeg
from deskwork.envs import profiles
from deskwork.envs.safety.action_target import targets_of
from deskwork.envs.saving import Saver
from deskwork.envs.sweep import Chooser, sweep
from deskwork.screen.input import release_all
from deskwork.screen.reading import Reader, Reading
from deskwork.screen.text import render
from deskwork.screen.view import Ids
from deskwork.screen.web import state
from deskwork.screen.web.browser import Browser
from deskwork.screen.web.cdp import Connection
from deskwork.screen.web.certificates import key_digests
from deskwork.screen.web.input import ProtocolInput
from deskwork.screen.web.launch import Chromium
from deskwork.screen.web.permissions import protocol_names
from deskwork.screen.web.snapshot import Page
from deskwork.screen.web.tab import Viewport

PathLike = str | os.PathLike[str]

_LAUNCH_SECONDS = 30


class WebEnv(Env):
    """A browser that opens at `url`.

    `size` is in CSS pixels, and screenshots are `scale` times as large. `profile` is a folder that
    keeps logins from one use to the next; `storage_state` is a file from `save_state` or from
    Playwright. `cdp` attaches to a running browser instead, whose tabs and size are left alone.
    Files can be uploaded only from `upload_folder`. `timeout` limits each action and each look.
    `trust_certificate` is a PEM file, and `permissions` lists what pages may use, as "clipboard".
    """

    def __init__(
        self,
        url: str | None = None,
        *,
        size: tuple[int, int] = WEB_SIZE,
        scale: float = 1,
        headless: bool = True,
        cdp: str | None = None,
        profile: PathLike | None = None,
        storage_state: PathLike | dict[str, Any] | None = None,
        upload_folder: PathLike | None = None,
        download_folder: PathLike | None = None,
        timeout: float = 30,
        trust_certificate: PathLike | None = None,
        permissions: Sequence[str] = (),
    ) -> None:
        super().__init__(WEB_ACTIONS)
        if len(size) != 2 or not all(isinstance(n, int) and 100 <= n <= 8192 for n in size):
            raise UsageError(f"size should be a width and a height from 100 to 8192, not {size}.")
        if not 0.25 <= scale <= 4:
            raise UsageError(f"scale should be from 0.25 to 4, not {scale}.")
        if not 0 < timeout <= 86_400:
            raise UsageError(f"timeout should be above 0 and at most 86400 seconds, not {timeout}.")
        if cdp and (profile or storage_state):
            raise UsageError("With cdp the browser keeps its own logins: give no profile or state.")
        if cdp and trust_certificate:
            raise UsageError("With cdp the browser keeps its own trust: give no trust_certificate.")
        self._trusted_keys = key_digests(pem) if (pem := _resolved(trust_certificate)) else []
        self._permissions = protocol_names(permissions)
        self._url = url
        self._viewport = Viewport(*size, scale)
        self._headless = headless
        self._cdp = cdp
        self._profile = _resolved(profile)
        self._state = None if storage_state is None else state.read(storage_state)
        self._upload_folder = _resolved(upload_folder)
        if self._upload_folder and not self._upload_folder.is_dir():
            raise UsageError(f"upload_folder {upload_folder} is not a folder.")
        self._download_folder = _resolved(download_folder)
        if self._download_folder and self._download_folder.is_file():
            raise UsageError(f"download_folder {download_folder} is a file, not a folder.")
        self._timeout = timeout
        self._chromium: Chromium | None = None
        self._browser: Browser | None = None
        self._screenshot: bytes | None = None
        self._reader = Reader()
        self.saver = Saver(self)

    @property
    def browser(self) -> Browser:
        self.start()
        assert self._browser is not None
        return self._browser

    @property
    def downloads(self) -> list[Path]:
        """The files downloaded or saved so far. Without a `download_folder`, they go at `close`."""
        return list(self._browser.downloads.saved) if self._browser else []

    def search(self, choose: Chooser) -> Element | None:
        """Show `choose` the elements of the whole page, and scroll to the one that it picks."""
        return sweep(self.browser, lambda: self._read(screenshot=False).view.elements, choose)

    def destination(self, element: Element) -> str:
        """The address that a link leads to, or nothing."""
        pointer = self.browser.pointer(ProtocolInput(self.browser.tabs))
        with suppress(ActionError):  # It has been removed.
            for target in targets_of(Hover(element=element.id), pointer, None):
                return target.link if target.leads_away else ""
        return ""

    def whole_text(self) -> str:
        """What `read` would give, in one piece."""
        return self.hidden(self._read_whole(Read()).text)

    def run_script(self, source: str) -> Any:
        """Evaluate your own JavaScript in the current tab, and return its value as JSON data."""
        return self.browser.run_script(source)

    def save_state(self, path: PathLike) -> None:
        """Write cookies and local storage to a file that only you can read."""
        state.write(state.collect(self.browser.tabs, self._state), Path(path).expanduser())

    def logs(self) -> dict[str, str]:
        return {"chromium": self._chromium.log()} if self._chromium else {}

    def release(self) -> None:
        if self._browser and self._browser.tabs.held:
            self._browser.mark()
            with suppress(ActionError):  # A halted page hears no keys.
                release_all(ProtocolInput(self._browser.tabs))
            self._browser.settle()

    def _start(self) -> None:
        folder = self._download_folder
        if self._cdp:
            connection, viewport = Connection.over_websocket(self._cdp, self._timeout), None
        else:
            self._chromium = Chromium(
                headless=self._headless,
                size=(self._viewport.width, self._viewport.height),
                profile=self._profile,
                timeout=max(self._timeout, _LAUNCH_SECONDS),
                trusted_keys=self._trusted_keys,
            )
            connection, viewport = self._chromium.connection, self._viewport
            folder = folder or self._chromium.scratch / "downloads"
        if folder:
            folder.mkdir(parents=True, exist_ok=True)
        self._browser = Browser(
            connection, ids=Ids(), timeout=self._timeout, viewport=viewport, download_folder=folder
        )
        for proxy in self._chromium.proxies if self._chromium else ():
            self._browser.tabs.keep_login(proxy, "Proxy")
        if self._permissions:
            self._browser.tabs.command("Browser.grantPermissions", permissions=self._permissions)
        if self._keeps_session:
            profiles.restore_session(self._browser.tabs, self._keeps_session)
        if self._state:
            state.restore(self._browser.tabs, self._state)
        if self._url:
            try:
                # In somebody's open browser, the page that they were on is not ours to replace.
                self._perform(NewTab(url=self._url) if self._cdp else Goto(url=self._url))
            except ActionError as error:
                self._error = str(error)

    @property
    def _keeps_session(self) -> Path | None:
        """The profile, if `login` made it."""
        is_ours = self._profile and (self._profile / profiles.SESSION_COOKIES).exists()
        return self._profile if is_ours else None

    def _close(self) -> None:
        if self._browser and self._keeps_session:
            with suppress(DeskworkError, OSError):  # A site may have renewed its cookie.
                profiles.keep_session(self._browser.tabs, self._keeps_session)
        if self._chromium:
            self._chromium.close()
        elif self._browser:
            with suppress(Fault):
                self.release()
            self._browser.close()

    def _read(self, screenshot: bool = True) -> Page:
        return self.browser.look(screenshot=screenshot)

    def _look(self) -> Observation:
        page = self._read()
        # A page that is halted by a dialog cannot be drawn, and still looks as it last did.
        if page.screenshot or page.dialog is None:
            self._screenshot = page.screenshot
        return Observation(
            screenshot=self._screenshot or self._blank(page.size),
            elements=page.view.elements,
            texts=page.view.texts,
            text=render(page.view),
            url=page.url,
            error=page.error,
        )

    def hidden(self, text: str) -> str:
        """The text as the agent may see it."""
        return text

    def _read_whole(self, action: Read) -> Reading:
        return self.browser.read(action, ProtocolInput(self.browser.tabs))

    def _perform(self, action: Action) -> str:
        if isinstance(action, Read):
            effect, self._output = self._reader.serve(action, self._read_whole, self.hidden)
            return effect
        self._reader.forget()
        if isinstance(action, Save):
            return self.saver.save(action)
        if isinstance(action, Upload):
            action = action.model_copy(update={"path": str(self._allowed_file(action.path))})
        return self.browser.perform(action, ProtocolInput(self.browser.tabs))

    def _allowed_file(self, path: str) -> Path:
        if self._upload_folder is None:
            raise ActionError("Uploads are not allowed: no upload folder was given.")
        try:
            file = (self._upload_folder / path).resolve()
            if not file.is_relative_to(self._upload_folder):
                raise ActionError(f"{path[:200]!r} is outside the upload folder.")
            if file.is_file():
                return file
        except (OSError, ValueError, RuntimeError):
            pass  # A name that no file can have, or a loop of links.
        raise ActionError(f"There is no file {path[:200]!r} in the upload folder.")

    def _blank(self, size: tuple[int, int]) -> bytes:
        view = self._viewport
        if not all(size):
            size = (round(view.width * view.scale), round(view.height * view.scale))
        return blank_jpeg(size, "white")


def _resolved(path: PathLike | None) -> Path | None:
    return None if path is None else Path(path).expanduser().resolve()

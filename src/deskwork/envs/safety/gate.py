"""Holding each of the browser's requests until the address rule has passed it."""

import functools
from concurrent.futures import ThreadPoolExecutor

from deskwork.envs.safety import addresses
from deskwork.envs.safety.addresses import Site
from deskwork.screen.web.cdp import Json, Session
from deskwork.screen.web.tabs import Tabs


class Gate:
    """It sits on the browser and not on a tab, so redirects and pop-ups come through it too."""

    def __init__(self, sites: list[Site], start_is_private: bool) -> None:
        self._sites = sites
        # A site on the user's own network may load its parts from that network.
        self._checks_parts = not start_is_private
        self._resolve = functools.cache(addresses.look_up)
        self._workers = ThreadPoolExecutor(8)  # Looking a name up must not hold up the connection.
        # Set while a person has taken over.
        self.is_open = False
        # The tabs of an attached browser that belong to its user.
        self.exempt: set[str] = set()
        self._turned_back: list[tuple[str, str]] = []

    def refusal(self, url: str) -> str | None:
        return addresses.refusal_to_visit(url, self._sites, self._resolve)

    def install(self, tabs: Tabs) -> None:
        self._tabs = tabs
        self._browser = Session(tabs.connection)
        tabs.on_request = self._hold
        tabs.pause_requests(**({} if self._checks_parts else {"resourceType": "Document"}))

    def take_refusals(self) -> list[tuple[str, str]]:
        """The tab and the reason, for each navigation refused since the last call."""
        refused, self._turned_back = self._turned_back, []
        return refused

    def close(self) -> None:
        self._workers.shutdown(wait=False, cancel_futures=True)

    def _hold(self, request: Json) -> None:
        self._workers.submit(self._decide, request)

    def _decide(self, request: Json) -> None:
        paused = {"requestId": request["requestId"]}
        if self._refuses(
            request["request"]["url"], request["resourceType"], request.get("frameId")
        ):
            # An aborted navigation leaves the tab on the page that it was on.
            self._browser.send("Fetch.failRequest", **paused, errorReason="Aborted")
        else:
            self._browser.send("Fetch.continueRequest", **paused)

    def _refuses(self, url: str, kind: str, frame: str | None) -> bool:
        # A tab is announced before its first request, and shares its id with its main frame.
        tab = next((t for t in [*self._tabs.all] if frame == t.id or frame in t.contexts), None)
        if self.is_open or (tab and tab.id in self.exempt):
            return False
        if kind == "Document" and tab and tab.id == frame:
            if why := self.refusal(url):
                self._turned_back.append((tab.id, why))
            return bool(why)
        return self._checks_parts and bool(
            addresses.refusal_to_load(url, self._sites, self._resolve)
        )

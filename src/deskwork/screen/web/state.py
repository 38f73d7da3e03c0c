"""Saved logins: cookies and local storage, in the JSON format that Playwright uses."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic.alias_generators import to_camel

from deskwork.core.actions import explain
from deskwork.core.errors import UsageError
from deskwork.host.loading import read_text
from deskwork.host.replacing import replacing
from deskwork.screen.web.cdp import Json, ProtocolError
from deskwork.screen.web.document import remote_value
from deskwork.screen.web.tab import Tab, script
from deskwork.screen.web.tabs import Tabs

_HTML = {"name": "Content-Type", "value": "text/html"}


class _Record(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel)


class _Entry(_Record):
    name: str
    value: str


class _Cookie(_Entry):
    domain: str
    path: str = "/"
    # Seconds since 1970, or -1 for a cookie that lasts for the session.
    expires: float = -1
    http_only: bool = False
    secure: bool = False
    same_site: Literal["Strict", "Lax", "None"] = "Lax"


class _Origin(_Record):
    origin: str
    local_storage: list[_Entry] = []


class State(_Record, extra="allow"):
    cookies: list[_Cookie] = []
    origins: list[_Origin] = []


def read(source: str | os.PathLike[str] | Json) -> State:
    name = "storage_state" if isinstance(source, dict) else f"storage_state {source}"
    try:
        if isinstance(source, dict):
            state = State.model_validate(source)
        else:
            state = State.model_validate_json(read_text(Path(source).expanduser()))
    except ValidationError as error:
        raise UsageError(f"{name} is not a saved state: {explain(error)}.") from None
    if state.model_extra and not state.model_fields_set & {"cookies", "origins"}:
        raise UsageError(f"{name} is not a saved state: it has neither cookies nor origins.")
    return state


def write(state: State, path: Path) -> None:
    with replacing(path, private=True) as partial:
        partial.write_text(state.model_dump_json(by_alias=True, indent=2), encoding="utf-8")


def restore(tabs: Tabs, state: State) -> None:
    tabs.deadline.restart()
    cookies = [cookie.model_dump(by_alias=True) for cookie in state.cookies]
    try:
        tabs.command("Storage.setCookies", cookies=cookies)
    except ProtocolError as error:
        raise UsageError(f"storage_state has a cookie that cannot be set. {error}") from None
    if state.origins:
        with _offline_tab(tabs) as tab:
            for origin in state.origins:
                _exchange(tab, origin)


def collect(tabs: Tabs, earlier: State | None) -> State:
    """The state of every origin that has been visited or was in the `earlier` state."""
    tabs.deadline.restart()
    names = tabs.origins | {each.origin for each in (earlier.origins if earlier else [])}
    with _offline_tab(tabs) as tab:
        origins = [_exchange(tab, _Origin(origin=name)) for name in sorted(names)]
    cookies = [_Cookie(**cookie) for cookie in tabs.command("Storage.getCookies")["cookies"]]
    return State(cookies=cookies, origins=[each for each in origins if each.local_storage])


@contextlib.contextmanager
def _offline_tab(tabs: Tabs) -> Iterator[Tab]:
    """A tab in which every address is an empty page, so that no site hears of the visit."""
    before, tab = tabs.current, tabs.open()
    empty = {"responseCode": 200, "body": "", "responseHeaders": [_HTML]}
    tab.on_request = lambda session, request: session.send(
        "Fetch.fulfillRequest", requestId=request["requestId"], **empty
    )
    try:
        tab.call("Network.setBypassServiceWorker", bypass=True)
        tab.call("Fetch.enable")
        yield tab
    finally:
        tabs.switch(before)
        tabs.close(tab)


def _exchange(tab: Tab, origin: _Origin) -> _Origin:
    """Add entries to an origin's local storage, and return all that it then holds."""
    tab.deadline.restart()
    tab.call("Page.navigate", url=origin.origin)
    tab.session.connection.until(lambda: not tab.loading, tab.deadline.left)
    source = f"({script('storage')})({origin.model_dump_json(by_alias=True)})"
    reply = tab.call("Runtime.evaluate", expression=source, returnByValue=True)
    return _Origin.model_validate(remote_value(reply)["value"])

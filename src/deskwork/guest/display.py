"""The X display: its picture, its windows, and whether it is changing."""

import base64
import functools
import io
import os
import select
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import mss
import Xlib.threaded  # noqa: F401  (importing it makes connections safe across threads)
from PIL import Image
from Xlib import X, Xatom
from Xlib.display import Display
from Xlib.error import XError
from Xlib.ext import damage
from Xlib.protocol.event import ClientMessage
from Xlib.xobject.drawable import Window

from . import RefusedError, processes

# The key beside the left Shift on ISO keyboards. While it also carries "<", pyautogui picks it,
# adds Shift, and types ">".
ISO_KEY = 94
CARET_WIDTH = 6


@functools.cache
def connection() -> Display:
    return Display()


def root() -> Window:
    window: Window = connection().screen().root
    return window


def prepare() -> None:
    connection().change_keyboard_mapping(ISO_KEY, [(X.NoSymbol, X.NoSymbol)])
    connection().sync()
    watcher()


def await_manager(seconds: float) -> None:
    _await(lambda: _property(root(), "_NET_SUPPORTING_WM_CHECK"), seconds, "No window manager")


def await_window(name: str, seconds: float) -> None:
    """Wait until the window in front belongs to a program that was started, or to its children."""

    def in_front() -> bool:
        pid = processes.starting(name)
        with suppress(ProcessLookupError):
            return any(w["active"] and os.getsid(w["pid"]) == pid for w in windows())
        return False

    _await(in_front, seconds, f"No window of {name}")


def _await(ready: Callable[[], object], seconds: float, missing: str) -> None:
    deadline = time.monotonic() + seconds
    while not ready():
        if time.monotonic() > deadline:
            raise RefusedError(f"{missing} appeared within {seconds:g} s")
        time.sleep(0.02)


def grab(with_cursor: bool = False) -> Image.Image:
    with mss.MSS(with_cursor=with_cursor) as camera:
        shot = camera.grab(camera.monitors[0])
        return Image.frombytes("RGB", shot.size, shot.raw, "raw", "BGRX")


def screenshot() -> str:
    # JPEG encodes ten times faster than PNG; without chroma subsampling coloured text stays sharp.
    picture = io.BytesIO()
    grab().save(picture, "JPEG", quality=85, subsampling=0)
    return base64.b64encode(picture.getbuffer()).decode()


def png_with_cursor() -> str:
    picture = io.BytesIO()
    grab(with_cursor=True).save(picture, "PNG", compress_level=1)
    return base64.b64encode(picture.getbuffer()).decode()


def windows() -> list[dict[str, Any]]:
    """The windows on screen, from the bottom to the top. A menu is a `popup`."""
    clients = {}
    for number in _property(root(), "_NET_CLIENT_LIST") or ():
        with suppress(XError):  # Any window may close while it is being read.
            client = connection().create_resource_object("window", number)
            clients[client.query_tree().parent.id] = client
    front = active()
    # These follow the pointer and go when it moves, so they hide nothing from it.
    passing = {connection().get_atom(f"_NET_WM_WINDOW_TYPE_{kind}") for kind in ("TOOLTIP", "DND")}
    modal = connection().get_atom("_NET_WM_STATE_MODAL")
    found = []
    for frame in root().query_tree().children:
        with suppress(XError):
            attributes = frame.get_attributes()
            if attributes.map_state != X.IsViewable or attributes.win_class == X.InputOnly:
                continue
            client = clients.get(frame.id, frame)
            if passing.intersection(_property(client, "_NET_WM_WINDOW_TYPE") or ()):
                continue
            instance, program = client.get_wm_class() or ("", "")
            found.append({
                "id": client.id,
                "pid": (_property(client, "_NET_WM_PID") or [0])[0],
                "title": _title(client),
                "program": program[:100],
                "instance": instance[:100],
                "box": _box(client),
                "frame": _box(frame),
                "active": client.id == front,
                "modal": modal in (_property(client, "_NET_WM_STATE") or ()),
                "owner": (_property(client, "WM_TRANSIENT_FOR") or [0])[0],
                "popup": frame.id not in clients,
            })  # fmt: skip
    return [window for window in found if min(window["box"][2:]) > 1]


def titles() -> list[tuple[int, str]]:
    """Each program's window and its title, from the top down. Minimised ones are among them."""
    found = []
    for number in _property(root(), "_NET_CLIENT_LIST_STACKING") or ():
        with suppress(XError):
            found.append((number, _title(connection().create_resource_object("window", number))))
    return found[::-1]


def active() -> int:
    return int((_property(root(), "_NET_ACTIVE_WINDOW") or [0])[0])


def activate(window: int) -> None:
    """Bring a window to the front, as a click on a task bar would."""
    from_a_pager = 2
    request = _message(window, "_NET_ACTIVE_WINDOW", [from_a_pager, X.CurrentTime, 0, 0, 0])
    root().send_event(request, X.SubstructureRedirectMask)
    _await(lambda: active() == window, 5, "No focused window")


def maximize(window: int) -> None:
    both = [connection().get_atom(f"_NET_WM_STATE_MAXIMIZED_{way}") for way in ("HORZ", "VERT")]
    add = 1
    request = _message(window, "_NET_WM_STATE", [add, *both, 0, 0])
    root().send_event(request, X.SubstructureRedirectMask)
    connection().sync()


def reserve_left(title: str, seconds: float) -> None:
    """Wait for a dock's window, and keep maximized windows clear of it."""

    def docks() -> list[dict[str, Any]]:
        return [window for window in windows() if window["title"] == title]

    _await(docks, seconds, f"No window called {title}")
    dock = docks()[0]
    window = connection().create_resource_object("window", dock["id"])
    strut = connection().get_atom("_NET_WM_STRUT")
    window.change_property(strut, Xatom.CARDINAL, 32, [dock["box"][2], 0, 0, 0])
    connection().sync()


def catch_up(seconds: float = 2) -> None:
    """Wait until the program in front has read every event sent so far: it answers in order."""
    with suppress(XError):
        window = connection().create_resource_object("window", active())
        ping = connection().get_atom("_NET_WM_PING")
        if window.id and ping in (window.get_wm_protocols() or ()):
            watcher().pong.clear()
            window.send_event(_message(window.id, "WM_PROTOCOLS", [ping, 0, window.id, 0, 0]))
            connection().flush()
            watcher().pong.wait(seconds)


def let_manager_catch_up(seconds: float = 20) -> None:
    """Wait until the window manager has read every event so far, by asking it something."""
    probe = root().create_window(0, 0, 1, 1, 0, X.CopyFromParent)
    request = _message(probe.id, "_NET_REQUEST_FRAME_EXTENTS", [0] * 5)
    root().send_event(request, X.SubstructureRedirectMask)
    with suppress(RefusedError):  # The agent may have ended it.
        _await(lambda: _property(probe, "_NET_FRAME_EXTENTS"), seconds, "No answer")
    probe.destroy()


class Watcher:
    """Notes when anything wider than a caret was last drawn, and hears answers to pings."""

    def __init__(self) -> None:
        self.drawn = time.monotonic()
        self.pong = threading.Event()
        self._display = Display()
        self._display.damage_query_version()
        top = self._display.screen().root
        top.damage_create(damage.DamageReportRawRectangles)
        top.change_attributes(event_mask=X.SubstructureNotifyMask)
        self._display.flush()
        threading.Thread(target=self._watch, daemon=True).start()

    def _watch(self) -> None:
        protocols = self._display.get_atom("WM_PROTOCOLS")
        for event in self._events():
            if event.type == X.ClientMessage and event.client_type == protocols:
                self.pong.set()
            elif hasattr(event, "area") and event.area.width > CARET_WIDTH:
                self.drawn = time.monotonic()

    def _events(self) -> Iterator[Any]:
        while True:
            while self._display.pending_events():
                yield self._display.next_event()
            select.select([self._display], [], [])


@functools.cache
def watcher() -> Watcher:
    return Watcher()


def _property(window: Window, name: str) -> Any:
    found = window.get_full_property(connection().get_atom(name), X.AnyPropertyType)
    return found.value if found else None


def _title(window: Window) -> str:
    title = _property(window, "_NET_WM_NAME") or _property(window, "WM_NAME") or b""
    return bytes(title).decode(errors="replace")[:300]


def _box(window: Window) -> list[int]:
    size, corner = window.get_geometry(), root().translate_coords(window.id, 0, 0)
    return [corner.x, corner.y, size.width, size.height]


def _message(window: int, kind: str, data: list[int]) -> ClientMessage:
    return ClientMessage(window=window, client_type=connection().get_atom(kind), data=(32, data))

"""A small AT-SPI client. Calls are pipelined, on each program's own socket where it has one."""

import asyncio
import functools
import os
import threading
from collections.abc import Coroutine
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from dbus_fast import Message, MessageType
from dbus_fast.aio import MessageBus

ROOT = "/org/a11y/atspi/accessible/root"
NOTHING = "/org/a11y/atspi/null"
SCREEN_COORDINATES = 0
# Bit numbers of AtspiStateType.
STATES = {
    "checked": 4, "editable": 7, "expandable": 9, "expanded": 10, "focused": 12, "pressed": 20,
    "selected": 23, "sensitive": 24, "showing": 25, "manages-descendants": 31,
}  # fmt: skip


# dbus-fast drops a connection whose socket is full, so only so many calls are out at once.
_in_flight = asyncio.Semaphore(96)

T = TypeVar("T")


def run_in_loop(work: Coroutine[Any, Any, T]) -> T:
    """Run on the one event loop, which outlives calls and so keeps their connections."""
    return asyncio.run_coroutine_threadsafe(work, _loop()).result()


@functools.cache
def _loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return loop


class GoneError(Exception):
    """The object has gone, or lacks what was asked of it."""


async def optional(asking: Coroutine[Any, Any, T]) -> T | None:
    """The answer, or None if the object cannot give it."""
    try:
        return await asking
    except GoneError:
        return None


@dataclass(frozen=True)
class Accessible:
    bus: MessageBus
    owner: str
    path: str
    # How far below the place that it reports it really is.
    drop: int = 0

    async def call(self, method: str, signature: str = "", *body: Any) -> Any:
        """Call `Interface.Method` and return its first result."""
        interface, _, member = method.rpartition(".")
        interface = interface if "." in interface else f"org.a11y.atspi.{interface}"
        message = Message(
            self.owner, self.path, interface, member, signature=signature, body=[*body]
        )
        try:
            async with _in_flight:
                reply = await self.bus.call(message)
        except (EOFError, OSError) as error:
            raise GoneError from error
        if reply is None or reply.message_type is MessageType.ERROR:
            raise GoneError
        return reply.body[0] if reply.body else None

    async def get(self, name: str) -> Any:
        """Read `Interface.Property`."""
        interface, _, member = name.partition(".")
        getter = "org.freedesktop.DBus.Properties.Get"
        return (await self.call(getter, "ss", f"org.a11y.atspi.{interface}", member)).value

    def other(self, reference: list[str]) -> "Accessible":
        return replace(self, owner=reference[0], path=reference[1])

    async def children(self) -> list["Accessible"]:
        return [self.other(child) for child in await self.call("Accessible.GetChildren")]

    async def cell(self, row: int, column: int) -> "Accessible":
        return self.other(await self.call("Table.GetAccessibleAt", "ii", row, column))

    async def role(self) -> str:
        return str(await self.call("Accessible.GetRoleName"))

    async def states(self) -> set[str]:
        bits = (await self.call("Accessible.GetState"))[0]
        return {name for name, bit in STATES.items() if bits >> bit & 1}

    async def box(self) -> list[int]:
        x, y, width, height = await self.call("Component.GetExtents", "u", SCREEN_COORDINATES)
        return [x, y + self.drop, width, height]

    async def at(self, x: int, y: int) -> "Accessible | None":
        """The child under a point of the screen."""
        point = x, y - self.drop, SCREEN_COORDINATES
        found = await self.call("Component.GetAccessibleAtPoint", "iiu", *point)
        return None if found[1] == NOTHING else self.other(found)

    async def text(self) -> str:
        return str(await self.call("Text.GetText", "ii", 0, -1))


class Registry:
    def __init__(self) -> None:
        self._bus: MessageBus | None = None
        self._pids: dict[str, int] = {}
        self._programs: dict[str, Accessible] = {}

    async def programs(self, pid: int) -> list[Accessible]:
        """The top objects that a process has registered."""
        if self._bus is None:
            self._bus = await MessageBus(os.environ["AT_SPI_BUS_ADDRESS"]).connect()
        daemon = Accessible(self._bus, "org.freedesktop.DBus", "/org/freedesktop/DBus")
        found = []
        for top in await Accessible(self._bus, "org.a11y.atspi.Registry", ROOT).children():
            if top.owner not in self._pids:
                asking = "org.freedesktop.DBus.GetConnectionUnixProcessID"
                self._pids[top.owner] = await daemon.call(asking, "s", top.owner)
            if self._pids[top.owner] == pid:
                if top.owner not in self._programs or not self._programs[top.owner].bus.connected:
                    self._programs[top.owner] = await _directly(top)
                found.append(self._programs[top.owner])
        return found


async def _directly(top: Accessible) -> Accessible:
    """The same object without the bus daemon in between, which halves the cost of a call."""
    try:
        address = await top.call("Application.GetApplicationBusAddress")
        return (
            Accessible(await MessageBus(address).connect(), top.owner, top.path) if address else top
        )
    except (GoneError, OSError):
        return top

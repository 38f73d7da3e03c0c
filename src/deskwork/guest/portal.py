"""The desktop portal's file chooser, which the browser asks for its Open and Save dialogs.

Without a portal Chromium shows GTK's dialog in its own process, where AT-SPI cannot see it. The
real portal would bring systemd and FUSE with it.
"""

import asyncio
import json
import os
import sys
from pathlib import Path
from typing import Any

from dbus_fast import Message, MessageType, Variant
from dbus_fast.aio import MessageBus

from . import processes
from .atspi import run_in_loop

NAME, PATH = "org.freedesktop.portal.Desktop", "/org/freedesktop/portal/desktop"
CHOOSER = "org.freedesktop.portal.FileChooser"
VERSION = 3
CHOSEN, CANCELLED = 0, 1


def serve() -> None:
    run_in_loop(_serve())


async def _serve() -> None:
    bus = await MessageBus(os.environ["DBUS_SESSION_BUS_ADDRESS"]).connect()
    loop = asyncio.get_running_loop()

    def choose(call: Message, request: str) -> None:
        uris = _show_dialog(call.member == "SaveFile", *call.body)
        answer = [CHOSEN if uris else CANCELLED, {"uris": Variant("as", uris)}]
        signal = Message.new_signal(
            request, "org.freedesktop.portal.Request", "Response", "ua{sv}", answer
        )
        loop.call_soon_threadsafe(bus.send, signal)

    def handle(call: Message) -> Message | None:
        if call.message_type is not MessageType.METHOD_CALL:
            return None
        if call.member == "Get" and call.body == [CHOOSER, "version"]:
            return Message.new_method_return(call, "v", [Variant("u", VERSION)])
        if call.interface == CHOOSER and call.member in ("OpenFile", "SaveFile"):
            sender = str(call.sender).lstrip(":").replace(".", "_")
            request = f"{PATH}/request/{sender}/{call.body[2]['handle_token'].value}"
            loop.run_in_executor(None, choose, call, request)
            return Message.new_method_return(call, "o", [request])
        return None

    bus.add_message_handler(handle)
    await bus.request_name(NAME)


def _show_dialog(saving: bool, parent: str, title: str, options: dict[str, Any]) -> list[str]:
    given = {name: option.value for name, option in options.items()}
    asked = {
        "saving": saving,
        "parent": int(parent.removeprefix("x11:") or "0", 16),
        "title": title,
        "name": given.get("current_name", ""),
        "multiple": given.get("multiple", False),
        "folders": given.get("directory", False),
    }
    dialog = [sys.executable, "-I", str(Path(__file__).with_name("file_dialog.py"))]
    ran = processes.run(dialog, os.environ["HOME"], json.dumps(asked), 86_400, 1 << 20)
    return ran.stdout.split()

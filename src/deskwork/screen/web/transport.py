"""The two ways to reach a browser: its debugging pipe and its debugging port."""

import contextlib
import http.client
import json
import socket
import threading
from collections.abc import Iterator
from typing import Protocol
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, build_opener

from websockets.exceptions import WebSocketException
from websockets.sync.client import connect

from deskwork.core.errors import Fault, UsageError

MAX_MESSAGE_BYTES = 256 << 20
_SEND_SECONDS = 30


class Transport(Protocol):
    """Carries whole messages. A broken line is an `OSError`."""

    def send(self, message: str) -> None: ...

    def messages(self) -> Iterator[str]: ...

    def close(self) -> None: ...


class PipeTransport:
    """JSON messages, each ended by a NUL byte."""

    def __init__(self, sock: socket.socket) -> None:
        self._socket = sock
        self._socket.settimeout(_SEND_SECONDS)
        self._sending = threading.Lock()

    def send(self, message: str) -> None:
        with self._sending:
            self._socket.sendall(message.encode() + b"\0")

    def messages(self) -> Iterator[str]:
        unfinished = bytearray()
        while len(unfinished) < MAX_MESSAGE_BYTES:
            try:
                chunk = self._socket.recv(1 << 18)
            except TimeoutError:
                continue
            if not chunk:
                return
            *endings, rest = chunk.split(b"\0")
            for ending in endings:
                yield (unfinished + ending).decode(errors="replace")
                unfinished.clear()
            unfinished += rest

    def close(self) -> None:
        with contextlib.suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)
        self._socket.close()


class WebSocketTransport:
    def __init__(self, address: str, timeout: float) -> None:
        parts = urlsplit(address)
        if parts.scheme not in ("http", "https", "ws", "wss") or not parts.hostname:
            raise UsageError(f"cdp should be like http://127.0.0.1:9222, not {address!r}.")
        local = parts.hostname in ("localhost", "::1") or parts.hostname.startswith("127.")
        self._open = contextlib.ExitStack()
        try:
            if parts.scheme.startswith("http"):
                opener = build_opener(ProxyHandler({} if local else None))
                with opener.open(f"{address.rstrip('/')}/json/version", timeout=timeout) as reply:
                    address = json.load(reply)["webSocketDebuggerUrl"]
            self._socket = self._open.enter_context(
                connect(
                    address,
                    proxy=None if local else True,
                    compression=None,
                    max_size=MAX_MESSAGE_BYTES,
                    open_timeout=timeout,
                    close_timeout=2,
                    ping_interval=None,
                )
            )
        except (OSError, ValueError, KeyError, http.client.HTTPException, WebSocketException) as e:
            hint = "Start it with --remote-debugging-port."
            where = parts.netloc.rpartition("@")[2]
            raise Fault("harness", f"No browser answers at {where} ({e}). {hint}") from None

    def send(self, message: str) -> None:
        try:
            self._socket.send(message)
        except WebSocketException as error:
            raise OSError(error) from error

    def messages(self) -> Iterator[str]:
        with contextlib.suppress(WebSocketException):
            while True:
                yield self._socket.recv(decode=False).decode(errors="replace")

    def close(self) -> None:
        self._open.close()

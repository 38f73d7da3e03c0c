"""The calls that the host makes to one guest program."""

import json
import socket
import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from deskwork.core.errors import Fault
from deskwork.core.guest import Guest, RefusedError, processes
from deskwork.guest import Finished
from deskwork.sandbox.layout import HOME

MAX_REPLY_BYTES = 200 << 20


class Channel(ABC):
    """A socket to a guest. When it closes, the guest exits and the kernel ends its programs."""

    def __init__(self, control: socket.socket) -> None:
        self.guest = Guest(self.call)
        self._control = control

    def call(
        self,
        function: str,
        /,
        *values: Any,
        timeout: float = 30,
        passed: Sequence[int] = (),
        **arguments: Any,
    ) -> Any:
        """Send one call, `module.function`. Go through `guest`, which is typed."""
        asked = {"call": function, "values": values, "arguments": arguments}
        request = json.dumps(asked).encode() + b"\n"
        line, far_end = socket.socketpair()
        try:
            with line:
                with far_end:
                    socket.send_fds(self._control, [b"."], [far_end.fileno(), *passed])
                line.settimeout(timeout)
                line.sendall(request)
                reply = json.loads(_receive(line, time.monotonic() + timeout))
        except TimeoutError:
            raise Fault("harness", f"the sandbox did not answer {function} in time") from None
        except (OSError, ValueError):
            raise Fault("harness", "the sandbox has ended", self._log()) from None
        if "refused" in reply:
            raise RefusedError(reply["refused"])
        if "crashed" in reply:
            cause = reply["crashed"].strip().splitlines()[-1]
            raise Fault("harness", f"{function} failed in the sandbox: {cause}", reply["crashed"])
        return reply["result"]

    def run(
        self, argv: Sequence[str], *, seconds: float, limit: int, cwd: str = HOME, stdin: str = ""
    ) -> Finished:
        """Run a program to its end, and keep the last `limit` bytes of each output."""
        return self.guest.within(seconds + 30).call(
            processes.run, [*argv], cwd, stdin, seconds, limit
        )

    def close(self) -> None:
        with suppress(OSError):
            self._control.shutdown(socket.SHUT_RDWR)  # Also for copies held by forked children.
        self._control.close()

    @abstractmethod
    def _log(self) -> str:
        """What the guest said before it ended."""


def _receive(line: socket.socket, deadline: float) -> bytearray:
    received = bytearray()
    while len(received) <= MAX_REPLY_BYTES:
        line.settimeout(max(deadline - time.monotonic(), 0.001))
        if not (chunk := line.recv(1 << 20)):
            return received
        received += chunk
    raise Fault("harness", f"the sandbox sent more than {MAX_REPLY_BYTES:,} bytes")

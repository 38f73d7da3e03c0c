"""A bubblewrap sandbox, and the calls that the host makes into it."""

import json
import os
import socket
import subprocess
import tempfile
import time
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from typing import Any

from deskwork.core.errors import Fault
from deskwork.core.guest import Guest, RefusedError, limits, processes, state
from deskwork.guest import Finished
from deskwork.sandbox.layout import GUEST_FOLDER, HOME, Layout
from deskwork.sandbox.machine import ISOLATION, bubblewrap, check_machine

MAX_REPLY_BYTES = 200 << 20


class Sandbox:
    """A private home, process table and loopback network, which end when this object closes.

    The only way in is a socket to the guest program. When the harness dies, however it dies, that
    socket closes, the guest exits, and the kernel ends every process that was inside.
    """

    def __init__(self, layout: Layout) -> None:
        self.guest = Guest(self.call)
        self._control, far_end = socket.socketpair()
        self._stderr = tempfile.TemporaryFile()  # noqa: SIM115  (it lives as long as the sandbox)
        with far_end, ExitStack() as opened:

            def hand_over(content: bytes) -> int:
                file = opened.enter_context(os.fdopen(os.memfd_create("data"), "w+b"))
                file.write(content)
                file.seek(0)
                return file.fileno()

            options, files = layout.arguments(), []
            for path, content in layout.all_files().items():
                files.append(hand_over(content))
                mode = "0755" if content.startswith(b"#!") else "0644"
                options += ["--perms", mode, "--file", str(files[-1]), path]
            options += ["--remount-ro", "/", "--chdir", GUEST_FOLDER]
            # Through a descriptor, so that other users of this machine cannot read them.
            listed = hand_over("".join(f"{option}\0" for option in options).encode())
            guest = [layout.python, "-EsBm", "guest", str(far_end.fileno())]
            self._process = subprocess.Popen(
                [bubblewrap(), *ISOLATION, "--as-pid-1", "--args", str(listed), *guest],
                pass_fds=[far_end.fileno(), listed, *files],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=self._stderr,
                env={},
                start_new_session=True,  # Ctrl-C is for the harness, which closes the sandbox.
            )
        try:
            self.guest.call(limits.enforce, layout.memory_bytes, layout.processes)
        except BaseException:
            self.close()
            check_machine()  # It names the cause, if the cause is this machine.
            raise
        try:
            for archive in layout.archives:
                with archive.open("rb") as file:
                    self.guest.within(120).call(state.unpack, passed=[file.fileno()])
        except BaseException:
            self.close()
            raise

    @property
    def pid(self) -> int:
        """The host's id for the process that all of the sandbox's descend from."""
        return self._process.pid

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
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(30)
        self._stderr.close()

    def _log(self) -> str:
        if self._stderr.closed:
            return ""
        return os.pread(self._stderr.fileno(), 20_000, 0).decode(errors="replace")


def _receive(line: socket.socket, deadline: float) -> bytearray:
    received = bytearray()
    while len(received) <= MAX_REPLY_BYTES:
        line.settimeout(max(deadline - time.monotonic(), 0.001))
        if not (chunk := line.recv(1 << 20)):
            return received
        received += chunk
    raise Fault("harness", f"the sandbox sent more than {MAX_REPLY_BYTES:,} bytes")

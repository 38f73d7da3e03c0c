"""A bubblewrap sandbox."""

import os
import socket
import subprocess
import tempfile
from contextlib import ExitStack, suppress

from deskwork.core.guest import limits, state
from deskwork.sandbox.channel import Channel
from deskwork.sandbox.layout import GUEST_FOLDER, Layout
from deskwork.sandbox.machine import ISOLATION, bubblewrap, check_machine


class Sandbox(Channel):
    """A private home, process table and loopback network, which end when this object closes.

    The only way in is a socket to the guest program. When the harness dies, however it dies, that
    socket closes, the guest exits, and the kernel ends every process that was inside.
    """

    def __init__(self, layout: Layout) -> None:
        control, far_end = socket.socketpair()
        super().__init__(control)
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

    @property
    def has_ended(self) -> bool:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(1)  # Its socket closes a moment sooner.
        return self._process.returncode is not None

    def close(self) -> None:
        super().close()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(30)
        self._stderr.close()

    def _log(self) -> str:
        if self._stderr.closed:
            return ""
        return os.pread(self._stderr.fileno(), 20_000, 0).decode(errors="replace")

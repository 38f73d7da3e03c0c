"""A temporary folder that goes however this program ends, even by `kill -9`."""

import secrets
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

_SWEEPER = Path(__file__).with_suffix(".sh")


class Scratch:
    def __init__(self, purpose: str) -> None:
        self.path = Path(tempfile.gettempdir(), f"deskwork-{purpose}-{secrets.token_hex(6)}")
        # It starts first, so that there is no moment at which the folder could be left behind.
        self._sweeper = subprocess.Popen(
            ["/bin/sh", _SWEEPER, self.path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,  # It closes when the folder has gone.
            stderr=subprocess.DEVNULL,
            bufsize=0,
            start_new_session=True,
        )
        self._sweeper.wait()
        self._closed = False
        self.path.mkdir(mode=0o700)

    def used_by(self, group: int) -> None:
        """Name a process group that must be gone before the folder goes."""
        assert self._sweeper.stdin
        self._sweeper.stdin.write(f"{group}\n".encode())

    def close(self) -> None:
        if not self._closed:
            self._closed = True
            with suppress(subprocess.TimeoutExpired):
                self._sweeper.communicate(b"closed\n", timeout=60)

"""A video of a desktop. Trouble with it is only logged, since an episode is whole without one."""

import logging
import shutil
import socket
import tempfile
import threading
from contextlib import suppress
from functools import cache
from pathlib import Path

from deskwork.core.errors import Fault, SetupError
from deskwork.core.guest import processes
from deskwork.envs.desktop.session import Session
from deskwork.provision.apt import require_packages
from deskwork.provision.catalog import App, all_apps
from deskwork.store.files import replaced

RECORDER = "recorder"
FRAMES_A_SECOND = 10
MAX_BYTES = 1 << 30
# For ffmpeg to start, and again to finish.
WAIT_SECONDS = 30

_GRAB = f"-f x11grab -framerate {FRAMES_A_SECOND} -probesize 32 -i :0"
# H.264, in the form that every player takes, needs an even width and height.
_ENCODE = (
    "-vf pad=ceil(iw/2)*2:ceil(ih/2)*2 -pix_fmt yuv420p "
    "-c:v libx264 -preset ultrafast -tune zerolatency -threads 1"
)
# In fragments it needs no seeking, and still plays if the agent ends ffmpeg or the display.
_SEND = "-f mp4 -movflags empty_moov+default_base_moof -frag_duration 1000000 -flush_packets 1"
_COMMAND = f"/usr/bin/ffmpeg -nostdin -loglevel error {_GRAB} {_ENCODE} {_SEND} pipe:3".split()

_log = logging.getLogger(__name__)


def recorder() -> App:
    return all_apps()[RECORDER]


class Recording:
    """It begins at once. ffmpeg runs in the sandbox, and the host keeps what it sends out."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._video = tempfile.TemporaryFile()  # noqa: SIM115  (it lives as long as the recording)
        self._pid: int | None = None
        self._trouble: str | None = None
        self._heard = threading.Event()
        try:
            require_packages([recorder()])
        except SetupError as error:
            _say_once(f"No video will be recorded. {error}")
            return
        near, far = socket.socketpair()
        self._receiver = threading.Thread(target=self._receive, args=(near,), daemon=True)
        self._receiver.start()
        with far:
            self._pid = session.start(RECORDER, _COMMAND, passed=[far.fileno()])
        self._heard.wait(WAIT_SECONDS)

    def save(self, path: Path) -> None:
        """End it, and write it as an MP4 file if anything was recorded."""
        with self._video:
            self._stop()
            if recorded := self._video.tell():
                self._video.seek(0)
                with replaced(path) as partial, partial.open("wb") as file:
                    shutil.copyfileobj(self._video, file)
        if self._trouble:
            state = "is cut short" if recorded else "was not recorded"
            _log.warning("%s %s: %s", path, state, self._trouble)

    def discard(self) -> None:
        with self._video:
            self._stop()

    def _stop(self) -> None:
        if self._pid is None:
            return
        with suppress(Fault):  # The sandbox has ended, and ffmpeg with it.
            if RECORDER in self._session.ended():
                ended = self._session.fault(RECORDER, "harness", "ffmpeg ended early")
                self._trouble = self._trouble or ended.message
            else:
                self._session.guest.call(processes.interrupt, pid=self._pid)
        self._receiver.join(WAIT_SECONDS)

    def _receive(self, line: socket.socket) -> None:
        try:
            with line:
                while chunk := line.recv(1 << 16):
                    self._heard.set()
                    if self._video.tell() + len(chunk) > MAX_BYTES:
                        self._trouble = f"a video may take {MAX_BYTES >> 30} GB"
                        return
                    self._video.write(chunk)
        except (OSError, ValueError) as error:  # A full disk, or `save` has stopped waiting.
            self._trouble = str(error)
        finally:
            self._heard.set()


@cache
def _say_once(message: str) -> None:
    _log.warning("%s", message)

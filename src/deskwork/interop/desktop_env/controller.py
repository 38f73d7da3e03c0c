"""What upstream's runners use `env.controller` for: recording."""

import logging
import os
from collections.abc import Callable
from pathlib import Path

from deskwork.envs.desktop.recording import Recording
from deskwork.interop.desktop_env.desktop import Desktop

PathLike = str | os.PathLike[str]

_log = logging.getLogger(__name__)


class Controller:
    def __init__(self, desktop: Callable[[], Desktop]) -> None:
        self._desktop = desktop
        self._recording: Recording | None = None

    def start_recording(self) -> None:
        self.discard_recording()
        self._recording = Recording(self._desktop().session)

    def end_recording(self, dest: PathLike) -> None:
        """Write the video as an MP4 file."""
        recording, self._recording = self._recording, None
        if recording:
            recording.save(Path(dest))
        else:
            _log.warning("%s was not recorded: call start_recording after each reset.", dest)

    def discard_recording(self) -> None:
        recording, self._recording = self._recording, None
        if recording:
            recording.discard()

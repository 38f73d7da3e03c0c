"""What upstream's runners use `env.controller` for."""

import logging
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from deskwork.envs.desktop.recording import Recording
from deskwork.interop.desktop_env.desktop import Desktop

PathLike = str | os.PathLike[str]

_log = logging.getLogger(__name__)


class Controller:
    def __init__(
        self, desktop: Callable[[], Desktop], run_code: Callable[[str], dict[str, Any]]
    ) -> None:
        self._desktop, self._run_code = desktop, run_code
        self._recording: Recording | None = None

    def get_screenshot(self) -> bytes:
        return self._desktop().png()

    def execute_python_command(self, command: str) -> dict[str, Any]:
        return self._run_code(command)

    def run_bash_script(
        self, script: str, timeout: float = 30, working_dir: str | None = None
    ) -> dict[str, Any]:
        """In the sandbox. A script that runs out of time ends with status 124."""
        command = ["timeout", str(timeout), "bash", "-c", script]
        call = f"subprocess.call({command!r}, cwd={working_dir and str(working_dir)!r})"
        ran = {"output": "", "returncode": -1} | self._run_code(
            f"import subprocess, sys\nsys.exit({call})"
        )
        status = "error" if ran["returncode"] else "success"
        return ran | {"status": status, "error": ran.get("error", ran.get("message"))}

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

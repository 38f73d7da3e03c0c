"""`DesktopEnv`, for agent loops that were written for Spider2-V or OSWorld."""

import logging
import os
import time
from collections.abc import Callable, Mapping
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from deskwork.core.actions import Fail
from deskwork.core.errors import ActionError, UsageError, unknown_name
from deskwork.core.observation import Observation
from deskwork.core.options import EnvOptions
from deskwork.core.outcome import Verdict
from deskwork.envs.desktop.base import SIZE
from deskwork.envs.desktop.recording import Recording
from deskwork.interop.desktop_env.computer_13 import read_gesture
from deskwork.interop.desktop_env.desktop import NO_TASK, Desktop
from deskwork.interop.desktop_env.tree import as_xml

if TYPE_CHECKING or not find_spec("gymnasium"):
    _Base = object
else:
    from gymnasium import Env as _Base

ACTION_SPACES = ("computer_13", "pyautogui")
WORDS = ("WAIT", "DONE", "FAIL")

Fields = dict[str, Any]
PathLike = str | os.PathLike[str]

_log = logging.getLogger(__name__)


class DesktopEnv(_Base):
    """A desktop in a sandbox, which starts on first use.

    Arguments that concern only a virtual machine are taken and ignored. A task's host paths start
    from `root`, or else from the working directory.
    """

    vm_platform = "Linux"

    def __init__(
        self,
        path_to_vm: object = None,
        snapshot_name: object = "init_state",
        action_space: str = "computer_13",
        cache_dir: object = "cache",
        headless: object = False,
        require_a11y_tree: bool = True,
        require_terminal: bool = False,
        proxy: object = None,
        *,
        screen_size: tuple[int, int] = SIZE,
        root: PathLike | None = None,
        provider_name: object = None,
        region: object = None,
        os_type: object = None,
        enable_proxy: object = None,
        client_password: object = None,
    ) -> None:
        if action_space not in ACTION_SPACES:
            raise UsageError(unknown_name("action space", str(action_space), ACTION_SPACES))
        self.action_space = action_space
        self.require_a11y_tree, self.require_terminal = require_a11y_tree, require_terminal
        self._options = EnvOptions.checked(size=screen_size)
        self.screen_width, self.screen_height = self._options.size or SIZE
        self.controller = Controller(self._running)
        self.instruction: str | None = None
        self.action_history: list[object] = []
        # The checks behind the last score.
        self.verdict: Verdict | None = None
        self._root = root
        self._desktop: Desktop | None = Desktop.of(NO_TASK, Path.cwd(), self._options)

    @property
    def vm_screen_size(self) -> dict[str, int]:
        return {"width": self.screen_width, "height": self.screen_height}

    def reset(
        self,
        task_config: Fields | None = None,
        proxy: object = None,
        *,
        root: PathLike | None = None,
        seed: object = None,
        options: object = None,
    ) -> Fields:
        """Set the task up on a new desktop. One that cannot run raises `UsageError`, with why."""
        self.close()  # First, so that the last task cannot be scored in place of a refused one.
        self.instruction, self.action_history, self.verdict = None, [], None
        start = Path(root or self._root or ".").expanduser().resolve()
        fields = NO_TASK if task_config is None else task_config
        self._desktop = Desktop.of(fields, start, self._options).start()
        self.instruction = None if task_config is None else self._desktop.instruction
        return self._get_obs()

    def step(self, action: object, pause: float = 0.5) -> tuple[Fields, int, bool, Fields]:
        """The observation, a reward of 0, whether the episode is over, and how the action went."""
        desktop = self._running()
        self.action_history.append(action)
        # Only a last action of the bare word gives up. As an `action_type` it is scored like DONE.
        desktop.conclusion = Fail() if action == "FAIL" else None
        word = action.get("action_type") if isinstance(action, Mapping) else action
        try:
            info = {"status": "success", "output": "", "error": ""} | (
                {} if word in WORDS else self._act(desktop, action)
            )
        except ActionError as error:
            info = {"status": "error", "message": str(error)}
        time.sleep(pause * 2 if word == "WAIT" else pause)
        return self._get_obs(), 0, word in ("DONE", "FAIL") or desktop.finished, info

    def evaluate(self) -> float:
        """The score, from 0 to 1. A fault of the application or the checker is raised."""
        if self.instruction is None:
            raise UsageError("There is no task to score. Call reset(task_config=...) first.")
        desktop, self.verdict = self._running(), None
        self.verdict = desktop.evaluate()
        if desktop.damage:
            _log.warning("After the agent's actions, %s.", desktop.damage)
        assert self.verdict.score is not None
        return self.verdict.score

    def render(self, mode: object = None) -> bytes:
        """The screen, as PNG."""
        return self._running().png()

    def close(self) -> None:
        desktop, self._desktop = self._desktop, None
        if desktop:
            desktop.close()
        self.controller.discard_recording()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _get_obs(self) -> Fields:
        """Keep this name: OSWorld's loops call it."""
        desktop = self._running()
        seen = desktop.observe()
        return {
            "screenshot": desktop.png(),
            "accessibility_tree": as_xml(seen) if self.require_a11y_tree else None,
            "terminal": _terminal_text(seen) if self.require_terminal else None,
            "error": seen.error if desktop.finished else "",
            "instruction": self.instruction,
        }

    def _act(self, desktop: Desktop, action: object) -> Fields:
        if self.action_space == "computer_13":
            gesture = read_gesture(action)
            if (ran := desktop.run(gesture.code(), gesture.amounts_to)).status:
                raise ActionError(ran.stderr.strip() or f"It ended with status {ran.status}.")
        elif isinstance(action, str):
            ran = desktop.run(action, "python")
        else:
            raise ActionError("A pyautogui action is WAIT, DONE, FAIL or a string of Python.")
        return {"output": ran.stdout, "error": ran.stderr, "returncode": ran.status}

    def _running(self) -> Desktop:
        if not self._desktop:
            raise UsageError("There is no desktop, after a close or a failed reset. Call reset.")
        return self._desktop.start()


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


def _terminal_text(seen: Observation) -> str | None:
    terminals = (e for e in seen.elements if e.role == "terminal" and "focused" in e.states)
    return next((terminal.value or "" for terminal in terminals), None)

"""Run a `python` action, read from standard input, with `pyautogui` and `time` imported."""

import atexit
import functools
import importlib
import linecache
import sys
import time
import traceback
from pathlib import Path
from types import ModuleType
from typing import Any


def type_any_character(keyboard: ModuleType) -> None:
    """pyautogui passes over a character that has no key, so such a one is typed our way."""
    key_down = vars(keyboard)["_keyDown"]

    @functools.cache
    def ours() -> Any:
        sys.path.append(str(Path(__file__).parents[1]))
        xtest = importlib.import_module("guest.xtest")
        # It holds back every click until it has bound its keys anew.
        atexit.register(xtest.display.let_manager_catch_up)
        return xtest.Keyboard(for_code=True), xtest.display

    def press(key: str) -> None:
        if len(key) > 1 or key.isascii():
            key_down(key)
            return
        spare_keys, display = ours()
        spare_keys.strike([key])
        display.catch_up()
        display.connection().sync()

    vars(keyboard)["_keyDown"] = press


if __name__ == "__main__":
    # pyautogui takes screenshots through Pillow, but only if it believes GNOME's tool is there.
    vars(importlib.import_module("pyscreeze"))["GNOMESCREENSHOT_EXISTS"] = True
    pyautogui = importlib.import_module("pyautogui")
    vars(pyautogui)["FAILSAFE"] = False  # A corner of the screen is a fair place to click.
    type_any_character(pyautogui.platformModule)

    code = sys.stdin.read()
    linecache.cache["action"] = (len(code), None, code.splitlines(keepends=True), "action")
    sys.path[0] = ""
    try:
        names = {"__name__": "__main__", "pyautogui": pyautogui, "time": time}
        exec(compile(code, "action", "exec"), names)
    except Exception as error:
        # The first frame is this file's, and would only confuse the agent.
        frames = error.__traceback__ and error.__traceback__.tb_next
        traceback.print_exception(error.with_traceback(frames))
        sys.exit(1)

"""Run a `python` action, read from standard input, with `pyautogui` and `time` imported."""

import importlib
import linecache
import sys
import time
import traceback

if __name__ == "__main__":
    # pyautogui takes screenshots through Pillow, but only if it believes GNOME's tool is there.
    vars(importlib.import_module("pyscreeze"))["GNOMESCREENSHOT_EXISTS"] = True
    pyautogui = importlib.import_module("pyautogui")
    vars(pyautogui)["FAILSAFE"] = False  # A corner of the screen is a fair place to click.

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

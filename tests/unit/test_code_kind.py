"""Code that only works the mouse and keyboard is told from code that does more."""

import pytest

from deskwork.core.code_kind import kind_of, scaling_code


@pytest.mark.parametrize(
    "code",
    [
        "import pyautogui; import time; pyautogui.click(1, y=-2); time.sleep(0.5)",
        "element_3 = (4, 5)\nfor n in range(3):\n    pyautogui.click(*element_3)",
        "pyautogui.write('import os')",
        f"{scaling_code(1.92, 1.08)}\npyautogui.click(1, 2)",
    ],
)
def test_input(code):
    assert kind_of(code) == "input"


@pytest.mark.parametrize(
    "code",
    [
        "import subprocess",
        "from os import system",
        "open('x', 'w')",
        "range = exec; range('1')",
        "pyautogui.os.system('ls')",
        "pyautogui.click.__globals__",
        "__import__('os')",
        "pyautogui.screenshot('x.png')",
        f"{scaling_code(1.92, 1.08)}\nimport os",
        "(" * 1000,
    ],
)
def test_more(code):
    assert kind_of(code) == "more"

"""Jobs that take three or more applications. This folder installs nothing of its own."""

from pathlib import Path

from deskwork.apps.projects import filled
from deskwork.core.steps import Step, press, shell

PROJECT = Path(__file__).parent / "project"


def source(name: str, **values: object) -> str:
    """A file of project/, with each `$key` in it replaced by that value."""
    return filled(PROJECT / name, values)


def in_terminal(*steps: Step) -> list[Step]:
    return [
        press("Press {} to open a terminal.", "ctrl+alt+t"),
        *steps,
        shell("Close the terminal with {}.", "exit"),
    ]


def browser_tab(index: int, application: str) -> Step:
    sentence = f"Switch to the browser's tab that shows {application}."
    return Step(sentence, {"type": "switch_tab", "index": index})


def other_window(application: str) -> Step:
    return press(f"Press {{}} to switch to {application}.", "alt+tab")

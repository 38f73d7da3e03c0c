"""Reference steps that several of pgAdmin's tasks share."""

import re

from deskwork.core.steps import Find, Step, click, wait_for, write


def node(label: str) -> Find:
    """An entry of the Object Explorer. One that is open has a count after its label."""
    name = re.compile(rf"^{re.escape(label)}( \(\d+\))?$")
    return Find("clickable", name, within="Object Explorer")


def connect() -> Step:
    sentence = 'Double-click "Servers" in the Object Explorer, which then opens down to the tables.'
    return click(sentence, node("Servers"), count=2)


def menu(label: str, *entries: str) -> list[Step]:
    """Right-click an entry of the Object Explorer, and go down its menu."""
    return [
        click(f'Right-click "{label}" in the Object Explorer.', node(label), button="right"),
        *(click(f'Choose "{entry}" in the menu.', menu_item(entry)) for entry in entries),
    ]


def menu_item(label: str, nth: int | None = None) -> Find:
    return Find("menuitem", re.compile(rf"^{re.escape(label)}( Alt \+.*)?$"), nth=nth)


def tab(name: str, dialog: str) -> Step:
    return click(f'Open the dialog\'s "{name}" tab.', Find("tab", name, within=dialog))


def save() -> Step:
    return click('Click the "Save" button.', Find("button", "Save"))


def execute(statement: str, *, shows: str) -> list[Step]:
    """Run a statement in the Query Tool, which is open."""
    return [
        write("Put {} in the query editor.", statement, Find("textbox", "Code editor")),
        click('Click the "Execute script" button, a triangle.', Find("button", "Execute script")),
        wait_for("Wait until the output below the editor shows {}.", shows),
    ]

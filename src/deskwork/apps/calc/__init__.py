"""LibreOffice Calc. `workbook` makes and reads its files."""

from deskwork.core.desk import Desk
from deskwork.core.steps import Find, Step, click, press

# Comma-separated, quoted with ", in UTF-8, so that no import dialog asks.
_AS_CSV = "--infilter=CSV:44,34,76"


def open_workbook(desk: Desk, path: str) -> None:
    """Open a workbook or a CSV file."""
    options = ["--calc", "--nologo", "--norestore", *[_AS_CSV] * path.endswith(".csv")]
    desk.open_window("calc", ["soffice", *options, path], shows="A1")


def from_menu(menu: str, *items: str) -> list[Step]:
    return [
        click(f'Open the "{menu}" menu.', Find("menuitem", menu)),
        *(click(f'Choose "{item}".', Find("menuitem", item)) for item in items),
    ]


def select_cells(cells: str) -> Step:
    return Step(
        f'Type `{cells}` into the "Name Box", at the left end of the formula bar, and press Enter.',
        {"type": "type", "text": f"{cells}\n", "replace": True},
        Find("textbox", "Name Box"),
    )


def push(button: str, dialog: str) -> Step:
    return click(
        f'Click "{button}" in the "{dialog}" dialog.', Find("button", button, within=dialog)
    )


def save() -> Step:
    return press("Press {} to save the workbook.", "Ctrl+S")

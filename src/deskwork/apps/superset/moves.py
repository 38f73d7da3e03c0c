"""Reference steps that several tasks share."""

import re

from deskwork.core.steps import Find, Step, click, drag, hover, press, select, wait_for, write

EDITOR = Find("textbox", re.compile("^Cursor at row"))
CLOSE_LIST = press("Press {} to close the list.", "Escape")


def edit_dataset(name: str) -> list[Step]:
    """From the list of datasets."""
    return [
        hover(f'Move the pointer over the "{name}" link.', Find("link", name, within="Physical")),
        click(f'Click the pencil icon in the row for "{name}".', Find("button", "edit")),
    ]


def save_dataset() -> list[Step]:
    return [
        click('Click the "Save" button.', Find("button", "Save")),
        click('Click "OK" to confirm.', Find("button", "OK")),
        wait_for("Wait for the message {}.", "The dataset has been saved", fleeting=True),
    ]


def drag_column(column: str, control: str, box: Find) -> Step:
    sentence = f'Drag the column "{column}" from the list on the left to the box under "{control}".'
    return drag(sentence, Find("clickable", re.compile(f"type icon {column}$"), nth=0), box)


def add_filter(column: str, value: str, operator: str = "In") -> list[Step]:
    """In a chart that has a metric already, so that the chart's own "Save" button is enabled."""
    box = Find("clickable", "Drop columns/metrics here or click", within="(No filter)")
    change = select('Change the operator "In" to {}.', operator, Find("clickable", "In"))
    values = Find("combobox", "Comparator option")
    return [
        drag_column(column, "Filters", box),
        *([change] if operator != "In" else []),
        select("Choose {} in the field below the operator.", value, values),
        CLOSE_LIST,
        click('Click "Save" in the pop-up.', Find("button", "Save", nth=1)),
    ]


def name_chart(name: str) -> list[Step]:
    """In the "Save chart" dialog."""
    return [
        write('Type {} under "Chart name".', name, Find("textbox", "Name")),
        click('Click "Save" in the dialog.', Find("button", "Save")),
        wait_for("Wait for a message that ends in {}.", "has been saved", fleeting=True),
    ]

"""Choosing an option from a list, and a file for an input."""

from functools import partial

from deskwork.core.errors import ActionError
from deskwork.screen.web import read_back
from deskwork.screen.web.custom_list import CustomList
from deskwork.screen.web.pointer import Pointer, Target
from deskwork.screen.web.writing import Field, type_text

_CHOOSER_SECONDS = 3.0


def select(pointer: Pointer, target: Target, option: str) -> str:
    field = Field.at(target)
    with target.named_in_errors():
        if field.kind == "select":
            pointer.points_on(target, enabled=True)
            label = field.node.call("choose", option)
            pointer.read_backs.append(partial(read_back.option, field.node, target.name, label))
        elif field.kind == "line" and _is_suggested(pointer, field, option):
            return type_text(pointer, target, option, replace=True)
        else:
            label = CustomList(pointer, target, field).choose(option)
    return f'Selected "{label}" in {target.name}.'


def _is_suggested(pointer: Pointer, field: Field, option: str) -> bool:
    """The suggestions of a datalist are drawn outside the page, and are chosen by typing."""
    element = pointer.snapshot.element_for(field.node)
    return element is not None and option in element.options


def upload(pointer: Pointer, target: Target, path: str) -> str:
    tab, field = pointer.tab, Field.at(target)
    if field.is_file:
        document = field.node.document
        handle = document.handle("subjectOf", field.node.number)
        document.command("DOM.setFileInputFiles", files=[path], objectId=handle)
    else:
        tab.catch_file_choosers(True)
        try:
            pointer.click(target)
            tab.session.connection.until(lambda: tab.chooser or tab.dialog, _CHOOSER_SECONDS)
            if not (chooser := tab.chooser) or chooser.input_node is None:
                raise ActionError(f"Clicking {target.name} did not open a file chooser.")
            reply = chooser.session.send(
                "DOM.setFileInputFiles", files=[path], backendNodeId=chooser.input_node
            )
            tab.result(reply, chooser.session)
        finally:
            tab.catch_file_choosers(False)
    return f'Gave "{path.rpartition("/")[2]}" to {target.name}.'

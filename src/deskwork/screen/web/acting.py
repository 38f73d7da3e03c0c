"""What each action does in a browser. Waiting for its results is left to the caller."""

import contextlib

from deskwork.core import actions
from deskwork.core.actions import Action
from deskwork.core.errors import ActionError
from deskwork.screen.keys import parse_chord
from deskwork.screen.web import choosing, navigation
from deskwork.screen.web.pointer import Pointer
from deskwork.screen.web.tab import DialogOpenError
from deskwork.screen.web.tabs import Tabs
from deskwork.screen.web.writing import Field, type_text


def act(action: Action, tabs: Tabs, pointer: Pointer) -> str:
    """Do the action and say what it did."""
    tab = pointer.tab
    match action:
        case actions.Goto(url=url):
            navigation.go_to(tabs, address := navigation.full_address(url))
            return f"Went to {address[: navigation.MAX_URL_SHOWN]}."
        case actions.Back() | actions.Forward():
            navigation.go_through_history(tab, -1 if action.type == "back" else 1)
            return f"Went {action.type}."
        case actions.NewTab(url=None):
            return f"Opened tab {tabs.all.index(tabs.open())}."
        case actions.NewTab(url=str(url)):
            address = navigation.full_address(url)
            index = tabs.all.index(tabs.open())
            navigation.go_to(tabs, address)
            return f"Opened {address[: navigation.MAX_URL_SHOWN]} in tab {index}."
        case actions.SwitchTab(index=index):
            tabs.switch(tabs.at(index))
            return f"Switched to tab {index}."
        case actions.CloseTab(index=chosen):
            index = tabs.all.index(tab) if chosen is None else chosen
            tabs.close(tabs.at(index))
            return f"Closed tab {index}."
        case actions.Dialog(accept=accept, text=text):
            if not (dialog := tab.dialog):
                raise ActionError("No browser dialog is open. Click a page's own buttons.")
            tab.answer_dialog(accept, text)
            return f"{'Accepted' if accept else 'Dismissed'} the {dialog}."
    tab.require_running()
    return _work_page(action, pointer)


def _work_page(action: Action, pointer: Pointer) -> str:
    """The actions of the mouse and keyboard."""
    if isinstance(action, actions.Press):
        chord = parse_chord(action.keys)
        focus = Field.focused(pointer.tab).node
        with _until_dialog(), pointer.delivering(focus, "keyup"):
            pointer.device.press(chord)
        return f"Pressed {action.keys}."
    if isinstance(action, actions.Drag):
        source, destination = pointer.target(action.source), pointer.target(action.target)
        with _until_dialog():
            pointer.drag(source, destination)
        return f"Dragged {source.name} to {destination.name}."
    if not isinstance(action, actions.Aimed):
        raise ActionError(f"A browser cannot do {action.type} actions.")
    target = pointer.target(action) if action.has_target else None
    match action:
        case actions.Type():
            return type_text(pointer, target, action.text, action.replace)
        case actions.Scroll(dx=dx, dy=dy):
            if not (dx or dy):
                raise ActionError("Give dx or dy: the pixels to scroll right or down.")
            pointer.scroll(target, dx, dy)
            return f"Scrolled by ({dx:g}, {dy:g}){f' over {target.name}' if target else ''}."
    assert target is not None
    match action:
        case actions.Click(button=button, count=count):
            with _until_dialog():
                pointer.click(target, button, count)
            manner = {1: "", 2: "double-", 3: "triple-"}[count]
            manner += "" if button == "left" else f"{button}-"
            return f"{(manner + 'clicked').capitalize()} {target.name}."
        case actions.Select(option=option):
            return choosing.select(pointer, target, option)
        case actions.Upload(path=path):
            return choosing.upload(pointer, target, path)
    with _until_dialog():
        pointer.hover(target)
    return f"Moved the pointer to {target.name}."


def _until_dialog() -> contextlib.suppress:
    """Input that opens a dialog has done its job, though the page never acknowledges it."""
    return contextlib.suppress(DialogOpenError)

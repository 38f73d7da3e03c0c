"""What each action does in a browser. Waiting for its results is left to the caller."""

import contextlib
from typing import assert_never

from deskwork.core import actions
from deskwork.core.actions import Action
from deskwork.core.errors import ActionError
from deskwork.screen import effects
from deskwork.screen.keys import parse_chord
from deskwork.screen.web import choosing, navigation
from deskwork.screen.web.pointer import Pointer, Target
from deskwork.screen.web.tab import DialogOpenError, Tab
from deskwork.screen.web.tabs import Tabs
from deskwork.screen.web.writing import Field, type_text


def act(action: Action, tabs: Tabs, pointer: Pointer) -> str:
    """Do the action and say what it did."""
    if isinstance(action, actions.OffScreenAction):
        raise ActionError(f"A browser cannot do {action.type} actions.")
    if isinstance(action, actions.BrowserAction):
        return _work_browser(action, tabs, pointer.tab)
    pointer.tab.require_running()
    match action:
        case actions.Click():
            target = pointer.target(action)
            with _until_dialog():
                pointer.click(target, action.button, action.count)
            return effects.clicked(action, target.name)
        case actions.Hover():
            target = pointer.target(action)
            with _until_dialog():
                pointer.hover(target)
            return f"Moved the pointer to {target.name}."
        case actions.Type():
            return type_text(pointer, _target_of(action, pointer), action.text, action.replace)
        case actions.Select():
            return choosing.select(pointer, pointer.target(action), action.option)
        case actions.Upload():
            return choosing.upload(pointer, pointer.target(action), action.path)
        case actions.Press():
            chord = parse_chord(action.keys)
            with _until_dialog(), pointer.delivering(Field.focused(pointer.tab).node, "keyup"):
                pointer.device.press(chord)
            return f"Pressed {action.keys}."
        case actions.Scroll(dx=dx, dy=dy):
            over = _target_of(action, pointer)
            if not (dx or dy):
                raise ActionError("Give dx or dy: the pixels to scroll right or down.")
            pointer.scroll(over, dx, dy)
            return f"Scrolled by ({dx:g}, {dy:g}){f' over {over.name}' if over else ''}."
        case actions.Drag():
            source, destination = pointer.target(action.source), pointer.target(action.target)
            with _until_dialog():
                pointer.drag(source, destination)
            return f"Dragged {source.name} to {destination.name}."
        case _:
            assert_never(action)


def _work_browser(action: actions.BrowserAction, tabs: Tabs, tab: Tab) -> str:
    match action:
        case actions.Goto(url=url):
            navigation.go_to(tabs, address := navigation.full_address(url))
            return f"Went to {address[: navigation.MAX_URL_SHOWN]}."
        case actions.Back() | actions.Forward():
            navigation.go_through_history(tab, -1 if action.type == "back" else 1)
            return f"Went {action.type}."
        case actions.NewTab():
            if action.url is None:
                return f"Opened tab {tabs.all.index(tabs.open())}."
            address = navigation.full_address(action.url)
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
        case _:
            assert_never(action)


def _target_of(action: actions.Aimed, pointer: Pointer) -> Target | None:
    return pointer.target(action) if action.has_target else None


def _until_dialog() -> contextlib.suppress:
    """Input that opens a dialog has done its job, though the page never acknowledges it."""
    return contextlib.suppress(DialogOpenError)

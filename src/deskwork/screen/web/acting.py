"""What each action does in a browser. Waiting for its results is left to the caller."""

import contextlib
from typing import assert_never

from deskwork.core import actions
from deskwork.core.actions import Action
from deskwork.core.errors import ActionError
from deskwork.screen import effects
from deskwork.screen.input import hold_keys, holding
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
    if isinstance(action, actions.Focus):
        tabs.switch(tab := tabs.titled(action.window))
        return f"Switched to tab {tabs.all.index(tab)}."
    pointer.tab.require_running()
    match action:
        case actions.Click():
            target = pointer.target(action)
            with _until_dialog(), holding(pointer.device, action.modifiers):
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
            chord, focus = parse_chord(action.keys), Field.focused(pointer.tab).node
            with _until_dialog(), pointer.delivering(focus, "keyup", action.repeat):
                for _ in range(action.repeat):
                    pointer.device.press(chord)
            return effects.pressed(action)
        case actions.KeyDown() | actions.KeyUp():
            return hold_keys(pointer.device, action.keys, isinstance(action, actions.KeyDown))
        case actions.MouseDown() | actions.MouseUp():
            on = _target_of(action, pointer)
            with _until_dialog():
                pointer.set_button(on, action.button, isinstance(action, actions.MouseDown))
            return effects.set_button(action, on.name if on else None)
        case actions.Scroll(dx=dx, dy=dy):
            over = _target_of(action, pointer)
            if not (dx or dy):
                raise ActionError("Give dx or dy: the pixels to scroll right or down.")
            with holding(pointer.device, action.modifiers):
                pointer.scroll(over, dx, dy)
            return effects.scrolled(action, over.name if over else None)
        case actions.Drag():
            path = [pointer.target(place) for place in action.path]
            with _until_dialog(), holding(pointer.device, action.modifiers):
                pointer.drag(*path)
            return effects.dragged(action, [place.name for place in path])
        case _:
            assert_never(action)


def _work_browser(action: actions.BrowserAction, tabs: Tabs, tab: Tab) -> str:
    match action:
        case actions.Goto(url=url):
            return f"Went to {navigation.go_to(tabs, navigation.full_address(url))}."
        case actions.Back() | actions.Forward():
            navigation.go_through_history(tab, -1 if action.type == "back" else 1)
            return f"Went {action.type}."
        case actions.NewTab():
            if action.url is None:
                return f"Opened tab {tabs.all.index(tabs.open())}."
            address = navigation.full_address(action.url)
            index = tabs.all.index(tabs.open())
            return f"Opened {navigation.go_to(tabs, address)} in tab {index}."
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

"""Choosing in a list that the page draws itself, whose options may exist only while it is open."""

import contextlib
import re
import time
from collections import defaultdict
from functools import partial

from deskwork.core.errors import ActionError
from deskwork.core.observation import Box, Element
from deskwork.screen.effects import quote
from deskwork.screen.view import Item
from deskwork.screen.web.cdp import ProtocolError
from deskwork.screen.web.document import Node, Refusal
from deskwork.screen.web.pointer import Pointer, Target
from deskwork.screen.web.tab import DialogOpenError
from deskwork.screen.web.writing import Field, type_text

_OPTION_ROLES = ("option", "menuitem", "menuitemradio", "menuitemcheckbox", "treeitem", "radio")
# A list itself, or a part of one.
_LIST_ROLES = ("listbox", "region", *_OPTION_ROLES)
_SEARCH_ROLES = ("textbox", "searchbox", "combobox")
# How long a search may take to bring the option, after the page has gone quiet.
_SEARCH_SECONDS = 2.0
_DRAW_SECONDS = 1.5
# The share of the action's time that is kept back for clicking, or for saying what was seen.
_SPARE_SHARE = 0.2


class CustomList:
    def __init__(self, pointer: Pointer, target: Target, field: Field) -> None:
        self._pointer = pointer
        self._target = target
        self._field = field
        self._before = self._read()
        self._items: list[Item] = []
        self._labels: dict[str, None] = {}

    def choose(self, wanted: str) -> str:
        """Returns the option's label."""
        shown = self._shown()
        label = self._click_option(wanted)
        if shown is not None:
            self._pointer.await_quiet()
            # Where several can be chosen, a click on one that already is takes it away.
            now = self._shown()
            if _names(shown, wanted) and now is not None and not _names(now, wanted):
                CustomList(self._pointer, self._target, self._field)._click_option(wanted)
            self._pointer.read_backs.append(partial(self._remark, shown, wanted))
        return label

    def _click_option(self, wanted: str) -> str:
        self._open()
        found = self._look_for(wanted) or self._search(wanted) or self._leaf(wanted)
        if not found:
            labels = ", ".join(f'"{label[:60]}"' for label in list(self._labels)[:30])
            raise Refusal(f'showed no option "{wanted[:150]}". It showed {labels or "none"}')
        try:
            self._pointer.click(self._target_of(found))
        except ActionError:
            # Scrolling a half-shown option into view makes a virtual list draw its rows anew.
            if not (found := self._look_for(wanted)):
                raise
            self._pointer.click(self._target_of(found))
        return _label(found)

    def _open(self) -> None:
        node = self._field.node
        own, numbers = self._pointer.snapshot.element_for(node), node.call("inPopupOf")
        # A second click would close a list that is open already.
        if numbers is not None or (own and ("expanded" in own.states or own.role in _LIST_ROLES)):
            popup = {Node(node.document, number) for number in numbers or ()}
            self._before = [
                item
                for item in self._before
                if not _may_be_in_list(item, own)
                and not (isinstance(item, Element) and self._target_of(item).node in popup)
            ]
        else:
            self._pointer.click(self._target)

    def _look_for(self, wanted: str) -> Item | None:
        """Look through what has appeared, as far as it is in sight."""
        self._pointer.await_quiet()
        self._items = _new_among(self._read(), self._before)
        offers = self._offers()
        self._labels |= dict.fromkeys(map(_label, offers))
        if exact := [item for item in offers if _fold(_label(item)) == _fold(wanted)]:
            return max(exact, key=partial(_rank, wanted))
        loose = [item for item in offers if self._reads_as(item, wanted)]
        return loose[0] if len(loose) == 1 else None

    def _search(self, wanted: str) -> Item | None:
        """Type into the list's search box, if it has one. It is left empty if that fails."""
        if not (box := self._search_box()):
            return None
        self._type(box, wanted)
        give_up = None
        while not (found := self._look_for(wanted)):
            give_up = give_up or time.monotonic() + _SEARCH_SECONDS
            if time.monotonic() > give_up:
                with contextlib.suppress(ActionError):
                    self._type(box, "")
                return self._look_for(wanted)
            time.sleep(0.1)
        return found

    def _search_box(self) -> Target | None:
        if self._field.kind == "line" and not self._field.is_locked:
            return self._target
        new = (i for i in self._items if isinstance(i, Element) and i.role in _SEARCH_ROLES)
        focused = Target("its search box", Field.focused(self._pointer.tab).node)
        old = {self._target_of(item).node for item in self._before if isinstance(item, Element)}
        # A box that was there before the list opened counts only if it is a part of the control.
        for box in [*map(self._target_of, new), focused]:
            with contextlib.suppress(ActionError):
                field = Field.at(box)
                is_its_own = box.node not in old or self._lies_within(field.node)
                if field.kind == "line" and not field.is_locked and is_its_own:
                    return box
        return None

    def _lies_within(self, node: Node) -> bool:
        own, other = map(self._pointer.snapshot.element_for, (self._field.node, node))
        return bool(own and other and own.box.contains(other.box.center))

    def _type(self, box: Target, text: str) -> None:
        if Field.focused(self._pointer.tab).node == box.node and box.node:
            # A click might close the list.
            box.node.call("placeCaret", True)
            if box.node.call("heldBy"):
                with self._pointer.delivering(box.node, "keyup"):
                    self._pointer.device.press(["Backspace"])
            type_text(self._pointer, None, text, replace=True)
        else:
            type_text(self._pointer, box, text, replace=True)
        self._pointer.read_backs.clear()  # A search box empties itself once an option is chosen.

    def _leaf(self, wanted: str) -> Item | None:
        """Go through the list from its top, a screenful at a time."""
        deadline = self._pointer.tab.deadline
        moved = self._turn(to_start=True) or self._turn(to_start=False)
        while moved:
            if found := self._look_once_drawn(wanted):
                return found
            if deadline.left < deadline.seconds * _SPARE_SHARE:
                raise Refusal(
                    f'is too long to go through in one action, and "{wanted[:150]}" is not among '
                    f"its first {len(self._labels)} options. Scroll in it, and click the option"
                )
            moved = self._turn(to_start=False)
        return None

    def _look_once_drawn(self, wanted: str) -> Item | None:
        """A virtual list is blank for a moment after it has been scrolled."""
        earlier, give_up = {*map(_label, self._offers())}, time.monotonic() + _DRAW_SECONDS
        while not (found := self._look_for(wanted)):
            if {*map(_label, self._offers())} - earlier or time.monotonic() > give_up:
                break
            time.sleep(0.05)
        return found

    def _turn(self, to_start: bool) -> bool:
        lists = [i for i in self._items if isinstance(i, Element) and "scrollable" in i.states]
        offers = self._offers()
        if not (inside := lists[-1:] or offers[len(offers) // 2 :]):
            return False
        node, own = self._target_of(inside[0]).node, self._field.node
        if node is None:
            return False
        control = own.number if own.document is node.document else None
        return bool(node.call("leaf", control, to_start))

    def _offers(self) -> list[Item]:
        own = self._pointer.snapshot.element_for(self._field.node)
        offers = [i for i in self._items if _is_offer(i) and (i != own or _is_option(i))]
        # Where options say that they are, the same words behind a backdrop are not one.
        if boxes := [item.box for item in offers if _is_option(item)]:
            x, y = min(box.x for box in boxes), min(box.y for box in boxes)
            hull = Box(x, y, max(b.right for b in boxes) - x, max(b.bottom for b in boxes) - y)
            return [i for i in offers if isinstance(i, Element) or hull.contains(i.box.center)]
        return offers

    def _reads_as(self, item: Item, wanted: str) -> bool:
        """Whether its name is the wanted one with more, such as an icon's word or a description."""
        if not (isinstance(item, Element) and _fold(wanted) in _fold(item.name)):
            return False
        node = self._target_of(item).node
        return node is not None and _fold(wanted) in map(_fold, node.call("labelsOfOption"))

    def _target_of(self, item: Item) -> Target:
        if isinstance(item, Element):
            return Target(str(item), self._pointer.snapshot.recall(item.id)[0])
        return self._pointer.target_at(item.box.center)

    def _read(self) -> list[Item]:
        return self._pointer.snapshot.read(self._pointer.tab).view.items

    def _shown(self) -> str | None:
        with contextlib.suppress(ProtocolError, DialogOpenError):
            shown: str | None = self._field.node.call("shownBy")
            return shown
        return None

    def _remark(self, before: str, wanted: str) -> str:
        # It may rightly show a short form of the label, so only no change at all is remarked on.
        if self._shown() == before and not _names(before, wanted):
            return f"But the list still shows {quote(before) if before else 'nothing'}."
        return ""


def _names(shown: str, wanted: str) -> bool:
    return bool(re.search(rf"(?<!\w){re.escape(_fold(wanted))}(?!\w)", _fold(shown)))


def _may_be_in_list(item: Item, own: Element | None) -> bool:
    if own and own.role in _LIST_ROLES:
        return own.box.contains(item.box.center)
    return isinstance(item, Element) and item.role in _LIST_ROLES


def _new_among(items: list[Item], before: list[Item]) -> list[Item]:
    """A text that the list has only partly covered, or moved a little, is not new."""
    ids = {item.id for item in before if isinstance(item, Element)}
    places = defaultdict(list)
    for item in before:
        places[_label(item)].append(item.box)

    def is_old(item: Item) -> bool:
        if isinstance(item, Element):
            return item.id in ids
        return any(map(item.box.overlap, places[item.text]))

    return [item for item in items if not is_old(item)]


def _label(item: Item) -> str:
    return item.name if isinstance(item, Element) else item.text


def _fold(text: str) -> str:
    return " ".join(text.casefold().split())


def _is_option(item: Item) -> bool:
    return isinstance(item, Element) and item.role in _OPTION_ROLES


def _is_offer(item: Item) -> bool:
    return bool(_label(item)) and not (isinstance(item, Element) and "scrollable" in item.states)


def _rank(wanted: str, item: Item) -> tuple[bool, bool, bool]:
    return _is_option(item), isinstance(item, Element), _label(item) == wanted

"""Choosing an option from a list, and a file for an input."""

from deskwork.core.errors import ActionError
from deskwork.core.observation import Element
from deskwork.screen.view import Item
from deskwork.screen.web import quiet
from deskwork.screen.web.document import Refusal
from deskwork.screen.web.pointer import Pointer, Target
from deskwork.screen.web.writing import Field, type_text

_OPTION_ROLES = ("option", "menuitem", "menuitemradio", "menuitemcheckbox", "treeitem", "radio")
# A list itself, or a part of one.
_LIST_ROLES = ("listbox", "region", *_OPTION_ROLES)
_MAX_SCREENFULS = 40
_CHOOSER_SECONDS = 3.0


def select(pointer: Pointer, target: Target, option: str) -> str:
    field = Field.at(target)
    with target.named_in_errors():
        if field.kind == "select":
            pointer.points_on(target, enabled=True)
            label = field.node.call("choose", option)
        elif field.kind == "line" and _is_suggested(pointer, field, option):
            return type_text(pointer, target, option, replace=True)
        else:
            label = _CustomList(pointer, target, field).choose(option)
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


class _CustomList:
    """A list that the page draws itself, whose options may exist only while it is open."""

    def __init__(self, pointer: Pointer, target: Target, field: Field) -> None:
        self._pointer = pointer
        self._target = target
        self._field = field
        self._before = self._read()
        self._labels: dict[str, None] = {}

    def choose(self, wanted: str) -> str:
        own = self._pointer.snapshot.element_for(self._field.node)
        # A second click would close a list that is open already.
        if own and ("expanded" in own.states or own.role in _LIST_ROLES):
            self._before = [item for item in self._before if not _may_be_in_list(item, own)]
        else:
            self._pointer.click(self._target)
        found = self._search(wanted)
        if not found and self._field.kind == "line" and not self._field.is_locked:
            type_text(self._pointer, self._target, wanted, replace=True)
            found = self._search(wanted)
        if not found:
            labels = ", ".join(f'"{label[:60]}"' for label in list(self._labels)[:30])
            raise Refusal(f'showed no option "{wanted[:150]}". It showed {labels or "none"}')
        if isinstance(found, Element):
            self._pointer.click(Target(str(found), self._pointer.snapshot.recall(found.id)[0]))
        else:
            self._pointer.click(self._pointer.target_at(found.box.center))
        return _label(found)

    def _search(self, wanted: str) -> Item | None:
        """Look through what has appeared, leafing from the top if the list scrolls."""
        for turn in range(_MAX_SCREENFULS):
            quiet.wait_for_quiet(self._pointer.tab)
            quiet.mark(self._pointer.tab)
            items = self._new_items()
            if found := _best_match([item for item in items if not self._is_own(item)], wanted):
                return found
            self._labels |= {_label(item): None for item in items if _is_offer(item)}
            lists = [i for i in items if isinstance(i, Element) and "scrollable" in i.states]
            rewinds = turn == 0 and bool(lists) and "more above" in lists[-1].states
            if not lists or not (rewinds or "more below" in lists[-1].states):
                break
            self._pointer.snapshot.recall(lists[-1].id)[0].call("leaf", rewinds)
        return None

    def _read(self) -> list[Item]:
        return self._pointer.snapshot.read(self._pointer.tab).view.items

    def _new_items(self) -> list[Item]:
        def key(item: Item) -> object:
            return item.id if isinstance(item, Element) else item

        old = set(map(key, self._before))
        return [item for item in self._read() if key(item) not in old]

    def _is_own(self, item: Item) -> bool:
        own = self._pointer.snapshot.element_for(self._field.node)
        return item == own and own is not None and own.role not in _OPTION_ROLES


def _may_be_in_list(item: Item, own: Element) -> bool:
    if own.role in _LIST_ROLES:
        return own.box.contains(item.box.center)
    return isinstance(item, Element) and item.role in _LIST_ROLES


def _label(item: Item) -> str:
    return item.name if isinstance(item, Element) else item.text


def _is_offer(item: Item) -> bool:
    return bool(_label(item)) and not (isinstance(item, Element) and "scrollable" in item.states)


def _best_match(items: list[Item], wanted: str) -> Item | None:
    def fold(text: str) -> str:
        return " ".join(text.casefold().split())

    def rank(item: Item) -> tuple[bool, bool, bool]:
        is_element = isinstance(item, Element)
        is_option = isinstance(item, Element) and item.role in _OPTION_ROLES
        return (is_option, is_element, _label(item) == wanted)

    matches = [item for item in items if _is_offer(item) and fold(_label(item)) == fold(wanted)]
    return max(matches, key=rank, default=None)

"""Key names as agents write them, turned into the DOM's names."""

import re

from deskwork.core.errors import ActionError, unknown_name

MODIFIERS = ("Control", "Alt", "Shift", "Meta")

_SPELLINGS = {
    "Control": "ctrl ctl ctrlleft ctrlright controlormeta",
    "Alt": "option altleft altright",
    "Shift": "shiftleft shiftright",
    "Meta": "cmd command super win",
    "Enter": "return",
    "Escape": "esc",
    "Delete": "del",
    "Insert": "ins",
    "ArrowUp": "up",
    "ArrowDown": "down",
    "ArrowLeft": "left",
    "ArrowRight": "right",
    "PageUp": "pgup",
    "PageDown": "pgdn",
    "ContextMenu": "menu",
    " ": "space spacebar",
    "+": "plus",
    "-": "minus",
    **dict.fromkeys(("Tab", "Backspace", "Home", "End"), ""),
    **{f"F{number}": "" for number in range(1, 13)},
}
_NAMES = {
    spelling: key
    for key, others in _SPELLINGS.items()
    for spelling in (*key.lower().split(), *others.split())
}


def parse_chord(keys: str) -> list[str]:
    """`"ctrl+S"` becomes `["Control", "s"]`: the keys to hold down, in order."""
    if len(keys) == 1:
        return [{"\n": "Enter", "\t": "Tab"}.get(keys) or _key(keys)]
    # A plus sign separates keys, unless it stands where a key is due, as in "ctrl++".
    parts = re.split(r"(?<=[^+\s])\s*\+\s*", keys.strip())
    chord = [_key(part) for part in parts]
    # In a chord, a capital letter is only a way of writing: "Ctrl+S" does not hold Shift.
    return [key.lower() if len(key) == 1 and key.isascii() else key for key in chord]


def _key(name: str) -> str:
    if len(name) == 1 and name.isprintable():
        return name
    try:
        return _NAMES[re.sub(r"[\s_]", "", name).lower()]
    except KeyError:
        hint = 'Press one chord at a time, such as "ctrl+s".'
        raise ActionError(f"{unknown_name('key', name, _NAMES)} {hint}") from None

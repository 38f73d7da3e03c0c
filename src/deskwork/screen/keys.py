"""Key names as agents write them, turned into the DOM's names."""

import re

from deskwork.core.errors import ActionError, unknown_name

MODIFIERS = ("Control", "Alt", "Shift", "Meta")

_SPELLINGS = {
    "Control": "ctrl ctl ctrlleft ctrlright controll controlr controlleft controlormeta",
    "Alt": "option altleft altright altl altr optionleft optionright",
    "Shift": "shiftleft shiftright shiftl shiftr",
    "Meta": "cmd command super win windows superl superr metal metar metaleft winleft winright",
    "Enter": "return kpenter numpadenter",
    "Escape": "esc",
    "Delete": "del",
    "Insert": "ins",
    "ArrowUp": "up",
    "ArrowDown": "down",
    "ArrowLeft": "left",
    "ArrowRight": "right",
    "PageUp": "pgup prior",
    "PageDown": "pgdn next",
    "ContextMenu": "menu apps",
    " ": "space spacebar",
    "PrintScreen": "print prtsc prtscr prntscrn",
    **dict.fromkeys(("Tab", "Backspace", "Home", "End", "Pause"), ""),
    **dict.fromkeys(("CapsLock", "NumLock", "ScrollLock"), ""),
    **{f"F{number}": "" for number in range(1, 25)},
    **{str(digit): f"kp{digit} num{digit} numpad{digit} digit{digit}" for digit in range(10)},
    # As X, and so xdotool, names them. A few are the DOM's or pyautogui's.
    "+": "plus add kpadd", "-": "minus subtract kpsubtract", "*": "asterisk multiply kpmultiply",
    "/": "slash divide kpdivide", ".": "period decimal kpdecimal", ",": "comma", "=": "equal",
    "_": "underscore", "!": "exclam", "?": "question", "@": "at", "#": "numbersign", "$": "dollar",
    "%": "percent", "^": "asciicircum", "&": "ampersand", "~": "asciitilde", "|": "bar",
    "(": "parenleft", ")": "parenright", "[": "bracketleft", "]": "bracketright",
    "{": "braceleft", "}": "braceright", "<": "less", ">": "greater", ":": "colon",
    ";": "semicolon", "'": "apostrophe quote", '"': "quotedbl", "`": "grave backquote",
    "\\": "backslash",
}  # fmt: skip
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

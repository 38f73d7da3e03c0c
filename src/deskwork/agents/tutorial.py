"""Reading numbered steps, written for a person, as moves."""

import re
from dataclasses import dataclass, field
from typing import Any

SCROLL_PIXELS = 600

_NUMBER = re.compile(r"(^[ \t]*|[ \t])(\d{1,3})[.)][ \t]+", re.MULTILINE)
_CODE = re.compile(r"^(`{3,})\w*\n(.*?)\n\1$|`([^`\n]*)`", re.MULTILINE | re.DOTALL)
_LABEL = re.compile(r'"[^"\n]*"|“[^”\n]*”' r"|(?<!\w)'[^'\n]*'(?!\w)")
# Code and labels are swapped for one private-use character each, so that no rule reads inside them.
_FIRST_MARK = 0xF0000
_MARK = r"[\U000F0000-\U000FFFFD]"
_KEYS = r"(?:(?:ctrl|control|alt|shift|meta|cmd)\s*\+\s*)+\S+?|enter|return|tab|esc|escape|space"
_KEYS += r"|backspace|delete|home|end|page ?(?:up|down)|up|down|left|right|f\d\d?"
_VERB = re.compile(
    r"\b(double-click|right-click|click|tick|untick|check|uncheck|open|choose|select|hover|drag|scroll"
    r"|type|enter|append|replace|fill|run|press|wait)\b",
    re.IGNORECASE,
)
_THEN = re.compile(rf",? (?:and then|and|then) (?={_VERB.pattern})", re.IGNORECASE)
_DENIAL = re.compile(r"\b(not|never|without|avoid)\b|n['\u2019]t\b", re.IGNORECASE)
_TICKS = {"tick": True, "check": True, "untick": False, "uncheck": False}
_CLICKS: dict[str, dict[str, Any]] = {
    "double-click": {"count": 2},
    "right-click": {"button": "right"},
}


@dataclass(frozen=True)
class Move:
    # The action's JSON, less its targets. None for a move that only waits.
    action: dict[str, Any] | None
    # A description for each of the action's target fields.
    targets: dict[str, str] = field(default_factory=dict)
    # Text to wait for.
    after: str | None = None
    # For a click on a checkbox: how it should end up.
    ticked: bool | None = None


def read_moves(instruction: str) -> list[Move]:
    """The moves in an instruction's numbered steps. A step that only informs has none."""
    hidden = _Hidden(instruction.replace("\r\n", "\n"))
    moves = []
    for step in _numbered(hidden.text):
        # A block of code belongs to the sentence before it, where "the following" stands.
        step = re.sub(rf"the following(.*):\s*({_MARK})", r"\2\1", step, flags=re.DOTALL)
        for sentence in re.split(r"(?<=[.;])\s+", step.strip()):
            for clause in _THEN.sub("\0", sentence).split("\0"):
                if move := _read_clause(clause.rstrip(".;:"), hidden):
                    moves.append(move)
    return moves


def _numbered(text: str) -> list[str]:
    """A number begins a step at the start of a line, and within a line if it is the next one."""
    starts: list[re.Match[str]] = []
    for found in _NUMBER.finditer(text):
        begins_line = text[: found.start()][-1:] in ("", "\n")
        is_next = int(found[2]) == len(starts) + 1 and _VERB.match(text, found.end())
        if begins_line or is_next:
            starts.append(found)
    ends = [*(start.start() for start in starts), len(text)][1:]
    return [text[start.end() : end] for start, end in zip(starts, ends, strict=True)]


class _Hidden:
    """Text with its code and quoted labels swapped for marks."""

    def __init__(self, text: str) -> None:
        self._originals: list[str] = []
        self._contents: list[str] = []
        text = re.sub(_MARK, "", text)
        text = _CODE.sub(lambda found: self._hide(found[0], found[2] or found[3] or ""), text)
        self.text = _LABEL.sub(lambda found: self._hide(found[0], found[0][1:-1]), text)

    def _hide(self, original: str, content: str) -> str:
        self._originals.append(self.restore(original))
        self._contents.append(self.restore(content))
        return chr(_FIRST_MARK + len(self._originals) - 1)

    def content(self, text: str) -> str:
        """The text without the quotes or backticks around its hidden parts."""
        return re.sub(_MARK, lambda mark: self._contents[ord(mark[0]) - _FIRST_MARK], text)

    def restore(self, text: str) -> str:
        return re.sub(_MARK, lambda mark: self._originals[ord(mark[0]) - _FIRST_MARK], text)


def _read_clause(clause: str, hidden: _Hidden) -> Move | None:
    # An opening such as "In the Run menu," says where, and may hold a word that looks like a verb.
    opening = re.match(r"(?:in|on|at|under|from|to|with)\b[^,]*,", clause, re.IGNORECASE)
    where = opening[0] if opening else ""
    if not (found := _VERB.search(clause, len(where))):
        return None
    if _DENIAL.search(clause, len(where), found.start()):
        return None
    verb, rest = found[1].lower(), clause[found.end() :].strip()

    def described(words: str) -> str:
        # What follows "to" or "so that" gives the reason, and describes nothing.
        words = re.split(r",? (?:to|so that|which) ", f"{words} ")[0]
        return hidden.restore(f"{words} {'' if where.lower().startswith('to ') else where}").strip(
            " ,"
        )

    if verb == "wait":
        awaited = re.search(_MARK, rest)
        return Move(None, after=hidden.content(awaited[0])) if awaited else Move({"type": "wait"})
    if verb == "press" and (keys := re.match(rf"({_KEYS})(?=[\s,]|$)", rest, re.IGNORECASE)):
        return Move({"type": "press", "keys": keys[1]})
    if verb == "scroll":
        dy = -SCROLL_PIXELS if re.search(r"\bup\b", rest) else SCROLL_PIXELS
        inside = re.search(r"\b(?:in|inside) (.+)", rest)
        return Move(
            {"type": "scroll", "dy": dy}, {"element": described(inside[1])} if inside else {}
        )
    if verb == "drag" and (ends := re.fullmatch(r"(.+?) (?:to|onto|into) (.+)", rest)):
        return Move({"type": "drag"}, {"source": described(ends[1]), "target": described(ends[2])})
    if verb == "run":
        if not (command := re.search(_MARK, rest)):
            return None
        typed = {"type": "type", "text": hidden.content(command[0]) + "\n"}
        return Move(typed, {"element": "the terminal"})
    if verb == "replace" and (parts := re.match(rf"(.+) with ({_MARK})", rest)):
        place = re.sub(r"^the (?:text|code|contents?) (?:of|in) ", "", parts[1])
        return Move(
            {"type": "type", "text": hidden.content(parts[2])}, {"element": described(place)}
        )
    if verb in ("type", "enter", "append"):
        parts = re.match(rf"({_MARK})(?: (?:in|into|as|to the end of) (.+))?", rest)
        if not (parts := parts or re.fullmatch(r"(.+?) in(?:to)? (the .+)", rest)):
            return None
        typed = {"type": "type", "text": hidden.content(parts[1])}
        place = described(parts[2] or "")
        return Move(typed | {"replace": verb != "append"}, {"element": place} if place else {})
    if verb == "fill" and (parts := re.fullmatch(r"(?:in |out )?(.+?) with (.+)", rest)):
        return Move(
            {"type": "type", "text": hidden.content(parts[2])}, {"element": described(parts[1])}
        )
    if verb in ("replace", "fill"):
        return None
    if verb == "check" and re.match(r"(that|whether|if)\b", rest):
        return None
    choosing = verb == "select" or (verb == "choose" and re.search(r"drop-?down|list", rest))
    if choosing and (parts := re.match(r"(?!the )(.+?) (?:in|from) (.+)", rest)):
        chosen = {"type": "select", "option": hidden.content(parts[1])}
        return Move(chosen, {"element": described(parts[2])})
    pointing = {"type": "hover"} if verb == "hover" else {"type": "click", **_CLICKS.get(verb, {})}
    return Move(pointing, {"element": described(rest)}, ticked=_TICKS.get(verb)) if rest else None

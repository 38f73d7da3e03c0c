"""Telling the text that is to be entered from the words for where it goes."""

import re
from dataclasses import dataclass

from deskwork.locating.vocabulary import ROLES

# A quoted passage has been swapped for one such character.
MARK = r"[\U000F0000-\U000FFFFD]"
_LEAD = r"^(?P<lead>(?:(?:in|on|at|under|for)\b[^,]*, *)?)(?:(?:please|now|then|and) )*"
_ENTER = r"(?:type|enter|input|write|paste|put|append|key|fill)(?: in| out)?"
# Tried in this order, since the text may hold such words too.
_INTO = (
    r"(.+?) (?:into|in to) (?=the )",
    r"(.+) (?:into|in to) ",
    r"(.+) (?:in|inside) (?=the )",
    r"(.+) (?:in|inside|as|for|under|to the end of) ",
)
_CHOOSE = r"(?:select|choose|pick)"
_LIST = r"(?:list|drop-? ?down|combo ?box|select(?:or| box)?|picker)"
_SEARCH = rf"(?:search(?: for| (?={MARK}))|look (?:up|for))"
_THEN_A_KEY = re.compile(r",? (?:and|then|and then) (?:press|hit) (?:enter|return|tab)\b.*", re.I)
_DESCRIBED = re.compile(r"(?:the|your|my|an?|some) ", re.IGNORECASE)


@dataclass(frozen=True)
class Parts:
    target: str
    # What is typed or chosen. It says nothing of a field, but may be the name of an option.
    value: str = ""
    # "typing" for text, "setting" for text or a choice, else "".
    kind: str = ""


def separate(description: str) -> Parts:
    description = _THEN_A_KEY.sub("", description)

    def match(pattern: str) -> re.Match[str] | None:
        return re.match(_LEAD + pattern, description, re.IGNORECASE | re.DOTALL)

    def parts(found: re.Match[str], target: str, value: str, kind: str) -> Parts:
        return Parts(f"{target} {found['lead']}", value, kind)

    if (found := match(r"\w+ (\w+)")) and found[2].lower() in ROLES:
        return Parts(description)  # As in "Type dropdown" and "Enter button".
    if found := match(r"(?:fill(?: in| out)?|replace|overwrite|populate) (.+?) with (.+)"):
        place = re.sub(r"^the (?:text|code|value|contents?) (?:of|in) ", "", found[2])
        return parts(found, place, found[3], "typing")
    for into in _INTO:
        if found := match(rf"{_ENTER} {into}(.+)"):
            about = _about(found[2])
            return parts(found, f"{found[3]} to {about}", "" if about else found[2], "typing")
    if found := match(rf"{_ENTER}\b(?! a new )(.*)"):
        return parts(found, re.sub(MARK, "", found[2]), "", "typing")
    if (found := match(rf"run ({MARK})\W*$")) and found["lead"]:
        return Parts(found["lead"], found[2], "typing")  # As in "In the terminal, run `ls`".
    if found := match(rf"{_CHOOSE} (.+?) (?:(?:in|from) (.*\b{_LIST}\b.*)|as (.+))"):
        return parts(found, found[3] or found[4], found[2], "setting")
    if found := match(r"(?:set|change|switch) (?!to )(.+?) to (.+)"):
        return parts(found, found[2], found[3], "setting")
    if found := match(rf"{_SEARCH} ?(.+?)(?: (?:in|using|with) (the .+))?$"):
        about = _about(found[2])
        kind = "setting" if about else "typing"
        return parts(found, found[3] or f"search to {about}", found[2], kind)
    if found := match(r"(.+?),? and (?:then )?(?:type|enter|write)\b(.*)"):
        return parts(found, found[2], found[3], "typing")
    return Parts(description)


def _about(value: str) -> str:
    """What a value says of its field: "your password" says something, and "hunter2" does not."""
    return re.sub(MARK, "", value) if _DESCRIBED.match(value) else ""

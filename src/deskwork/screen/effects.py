"""What an action did, in the same words for a page and for a window."""

from deskwork.core.actions import Click


def clicked(action: Click, name: str) -> str:
    manner = {1: "", 2: "double-", 3: "triple-"}[action.count]
    manner += "" if action.button == "left" else f"{action.button}-"
    return f"{(manner + 'clicked').capitalize()} {name}."
